/*
 * Reads a stretch of a regular file ahead, on a second thread, in blocks of one size.
 * The caller never waits for that thread: when it falls behind, the caller reads too.
 * The blocks are copies, so a file that changes or shrinks cannot alter them or cause a fault.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct prefetch_plan {
	int fd;
	uint64_t start; /* in the file */
	uint64_t block_count;
	size_t block_size;
	size_t room; /* before each block, for the caller's use */
};

struct prefetcher;

/* NULL if a second thread is of no use, or not to be had. */
struct prefetcher *prefetcher_start(struct prefetch_plan plan);
void prefetcher_free(struct prefetcher *prefetcher);

/*
 * The next block, which stays valid until the second call after this one. NULL means that the
 * caller must read this block itself, which is also how it learns of an error or the file's end.
 */
uint8_t *prefetcher_next(struct prefetcher *prefetcher);
