/* A table from addresses to names that settles aliases and missing sizes as perf does. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"

enum binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

/* Kept small, since a large program has hundreds of thousands, and few of them are ever asked for.
 */
struct symbol {
	uint64_t start;
	const char *name; /* mangled; it lives in the ELF file, or in `text` */
	uint32_t size;
	uint16_t module; /* for kallsyms: an index of `modules` plus one, or 0 */
	uint8_t binding;
	bool is_unsized : 1; /* its size is only the most that it could have */
	bool is_indirect : 1;
	bool is_stub : 1;
};

/* Zeroed, it is empty. */
struct symbols {
	struct symbol *all;
	size_t count;
	size_t capacity;
	struct buffer text;
	const char **modules;
	size_t module_count;
	struct table stub_targets; /* by the stub's start */
	struct table shown_names;  /* by twice the symbol's index, plus one for a signature */
};

/* Makes room for this many more. */
void symbols_reserve(struct symbols *symbols, size_t more);

static inline struct symbol *symbols_add(struct symbols *symbols, uint64_t start, uint64_t size,
                                         const char *name, enum binding binding)
{
	if (symbols->count == symbols->capacity)
		symbols_reserve(symbols, symbols->count / 2 + 64);
	symbols->all[symbols->count] = (struct symbol){
		.start = start,
		.name = name,
		.size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX,
		.binding = (uint8_t)binding,
	};
	return &symbols->all[symbols->count++];
}

/* With a `target`, the stub is named after the function at that address. */
void symbols_add_stub(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                      uint64_t target);

/* 0 if there is none. */
uint64_t symbols_address_of(const struct symbols *symbols, const char *name);

/* Call once all are added, before symbols_find(). */
void symbols_settle(struct symbols *symbols);
/* NULL unless a symbol with a name covers the address. */
const struct symbol *symbols_find(struct symbols *symbols, uint64_t address);
/* Demangled. It lives as long as the table. */
const char *symbols_name(struct symbols *symbols, const struct symbol *symbol);
/* Likewise, but a C++ name has its parameters. */
const char *symbols_signature(struct symbols *symbols, const struct symbol *symbol);
void symbols_free(struct symbols *symbols);
