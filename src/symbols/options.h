/* Where the user wants binaries and symbols to be looked for. */
#pragma once

/* Each may be NULL. */
struct symbol_options {
	const char *symfs;
	const char *kallsyms;
};
