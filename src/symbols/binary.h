/* One build of a program or library, and whatever has been loaded from it so far. */
#pragma once

#include "symbols/search.h"

struct binary {
	const struct search *search;
	char *path;           /* where it was first mapped from */
	uint64_t serial;      /* no other has had it */
	struct elf_file file; /* not open for generated code, nor for most kernels */

	bool debug_searched;
	struct elf_file debug;

	bool symbols_loaded;
	struct symbols symbols;
	uint64_t shift; /* for the kernel: from the recording's addresses to the table's */

	struct unwind_tables *unwind_tables;
	struct source_cache *source_cache;
};

/* Its separate debug file, or NULL. */
const struct elf_file *binary_debug_file(struct binary *binary);
