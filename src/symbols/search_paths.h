/* Lists of the places where a file may be, in the order in which to try them. */
#pragma once

#include "format/bodies.h"
#include "symbols/options.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Zeroed, it is empty. */
struct paths {
	char **all;
	size_t count;
};

void paths_add(struct paths *paths, const char *format, ...) PRINTF(2);
void paths_free(struct paths *paths);

/* These add nothing for a build id of size 0. */

/* Where a distribution's package puts the debug file. */
void paths_add_packaged(struct paths *paths, const char *root, const struct build_id *id);
/* In the cache that perf record fills. `leaf` is like "/elf", or "" for the oldest layout. */
void paths_add_perf_cache(struct paths *paths, const struct symbol_options *options,
                          const struct build_id *id, const char *leaf);
/* Among what gdb and the like have downloaded. `leaf` is "executable" or "debuginfo". */
void paths_add_debuginfod_cache(struct paths *paths, const struct build_id *id, const char *leaf);

static inline const char *symbol_root(const struct symbol_options *options)
{
	return options->symfs ? options->symfs : "";
}
