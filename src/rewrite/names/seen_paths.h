/*
 * Which paths have been seen, in a fixed 4 MB: a Bloom filter. It never forgets one. It mistakes
 * about one new path in 100,000 for an old one once it holds a million, and more after that.
 */
#pragma once

#include "base/bytes.h"

enum { SEEN_PATHS_RELIABLE = 1000000 };

/* Zeroed, it is empty. */
struct seen_paths {
	uint8_t *bits;
	size_t count;
};

/* True if the path is new. */
bool seen_paths_add(struct seen_paths *seen, const char *path);
void seen_paths_free(struct seen_paths *seen);
