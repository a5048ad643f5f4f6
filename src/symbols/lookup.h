/* Names the function at an address. A binary's symbols are loaded when the first is asked for. */
#pragma once

#include "symbols/binaries.h"

struct function {
	const char *name;  /* demangled; it lives as long as the mapped file */
	uint64_t identity; /* never 0, nor that of another name, so it can key a cache */
	size_t length;     /* of the name; look_up_function() leaves it to its caller */
	uint64_t into;     /* how far into it the address is */
};

/* `address` is `offset` into the file. False if no symbol covers it. */
bool look_up_function(struct binaries *binaries, struct mapped_file *mapped, uint64_t offset,
                      uint64_t address, struct function *function);

/* That function's name with its parameters. NULL if it has no symbol, as generated code has not. */
const char *look_up_signature(struct binaries *binaries, struct mapped_file *mapped,
                              uint64_t offset, uint64_t address);

/*
 * True while a second thread is reading the symbols, which the first call starts. That is so only
 * for the kernel and its modules. A caller that holds the mapped file can look up later instead.
 */
bool look_up_would_wait(struct binaries *binaries, struct mapped_file *mapped);
