/* One build of a program or library, and whatever has been loaded from it so far. */
#pragma once

#include "symbols/search.h"
#include "symbols/symbol_table.h"

struct binary {
	const struct search *search;
	char *path;           /* where it was first mapped from */
	uint64_t serial;      /* no other has had it */
	struct elf_file file; /* not open for generated code, nor for most kernels */
	bool is_kernel;

	bool debug_searched;
	struct elf_file debug;
	struct elf_file embedded; /* MiniDebugInfo */

	size_t sources_tried;
	bool symbols_loaded;
	struct symbols symbols;

	struct generated_code *generated;

	/* For the kernel. */
	uint64_t shift; /* from the recording's addresses to the table's */
	struct kallsyms_reader *reader;
	bool modules_are_elsewhere; /* so `running_symbols` is yet to be read */
	struct symbols running_symbols;

	struct unwind_tables *unwind_tables;
	struct source_cache *source_cache;
	void (*free_source_cache)(struct source_cache *cache);
};

/* Its separate debug file, or NULL. */
const struct elf_file *binary_debug_file(struct binary *binary);
