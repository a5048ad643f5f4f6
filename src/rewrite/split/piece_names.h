/* Names for pieces, PREFIX.KEY. None is that of a file that exists. Failures use fail(). */
#pragma once

#include "base/bytes.h"

struct piece_names {
	const char *prefix;
	uint64_t last_number;
};

/* Numbers go on from the highest that the directory has. */
int piece_names_init(struct piece_names *names, const char *prefix);

/* The caller frees these. Numbered names sort in order. A key may be any text. */
char *piece_name_next(struct piece_names *names);
char *piece_name_for(const struct piece_names *names, const char *key);
