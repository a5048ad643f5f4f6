/*
 * Finds on this machine the very file that was mapped.
 * One that cannot be shown to be it is not used, and a note says so.
 */
#pragma once

#include "machine/mapped_files.h"
#include "symbols/elf_file.h"
#include "symbols/options.h"
#include "symbols/rewrites.h"

struct search {
	struct symbol_options options;
	const struct mapped_files *recorded;
	struct dating dating;
};

struct search search_new(struct symbol_options options, const struct mapped_files *recorded);

/* It opens `*found` with `open`, or gives false. */
bool search_file(struct search *search, const struct mapped_file *mapped,
                 bool (*open)(struct elf_file *file, const char *path), struct elf_file *found);

/* Whether it is one of the files that perf inject --jit writes, one for each function. */
bool is_from_inject(const struct mapped_file *mapped);

/* Of the running kernel, or of one of its modules. */
struct build_id running_build_id(const struct mapped_file *mapped);
bool kernel_is_running(const struct mapped_files *recorded);

/* The recorded one. A pipe has none for the kernel, so then the running kernel's, if that is it. */
struct build_id wanted_build_id(const struct mapped_file *mapped);
