/* The inlined functions and source lines at an address, from its binary's debug information. */
#pragma once

#include "symbols/lookup.h"

struct source_function {
	struct function function; /* empty for the last: the symbol table names that one */
	const char *linkage_name; /* each text is NULL, and each line 0, if it is not known */
	const char *file;
	uint32_t line;
	uint32_t first_line; /* of the function */
};

struct source_line {
	const char *text;       /* PATH:LINE */
	const char *short_text; /* without the directory */
	uint64_t identity;      /* as a function's */
};

/* They live as long as the mapped file. */
struct sources {
	size_t inlined_count;
	struct source_function
		*all;            /* innermost first; after the inlined, the one that they are in */
	struct source_line line; /* once sources_line() has made it */
};

/*
 * `address` is `offset` into the file, which may be NULL. Gives NULL without debug information.
 * Lines cost more, so they are left out unless they are asked for.
 */
struct sources *look_up_sources(struct binaries *binaries, struct mapped_file *mapped,
                                uint64_t offset, uint64_t address, bool with_lines);

/*
 * Starts a thread that decompresses the file's debug information, if there is much to decompress.
 * True from then until the first look-up, which waits for that thread.
 */
bool sources_start_loading(struct binaries *binaries, struct mapped_file *mapped, bool with_lines);

/* Of the innermost function; or NULL. `sources` may be NULL. */
const struct source_line *sources_line(struct sources *sources, const struct mapped_file *mapped);
