/* Where the user wants binaries and symbols to be looked for. */
#pragma once

#include <stdbool.h>

/* Each path may be NULL. */
struct symbol_options {
	const char *symfs;
	const char *kallsyms;
	bool no_inline; /* call stacks leave out inlined functions */
};
