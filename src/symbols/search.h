/*
 * Finds on this machine the very file that was mapped, and its separate debug file.
 * One that cannot be shown to be it is not used, and a note says so.
 */
#pragma once

#include "machine/mapped_files.h"
#include "symbols/elf_file.h"
#include "symbols/options.h"

struct search {
	struct symbol_options options;
	const struct mapped_files *recorded;

	bool clock_known;
	struct clock_data clock;
	uint64_t clock_error;
};

/* These two open `*found`, or give false. `path` is where the recording had `file`. */
bool search_file(struct search *search, const struct mapped_file *mapped, struct elf_file *found);
bool search_debug_file(const struct search *search, const char *path, const struct elf_file *file,
                       struct elf_file *found);

/* Of the running kernel, or of one of its modules. */
struct build_id running_build_id(const struct mapped_file *mapped);
bool kernel_is_running(const struct mapped_files *recorded);

/* Tries each place where perf's cache may hold `leaf` for this build id. */
bool read_from_cache(const struct search *search, const struct build_id *id, const char *leaf,
                     struct buffer *contents);
