/* A table from addresses to names that settles aliases and missing sizes as perf does. */
#pragma once

#include "base/buffer.h"

enum binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name;   /* lives in the ELF file, or in `text` */
	const char *module; /* for kallsyms */
	char *shown;        /* demangled, once asked for */
	uint64_t target;    /* for a stub that is named after the function at this address */
	uint32_t arrival;
	uint8_t binding;
	bool is_stub;
};

struct symbols {
	struct symbol *all;
	size_t count;
	struct buffer text;
};

struct symbol *symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                           enum binding binding);

/* 0 if there is none. */
uint64_t symbols_address_of(const struct symbols *symbols, const char *name);
/* Call once all are added, before symbols_find(). */
void symbols_settle(struct symbols *symbols);
struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
const char *symbol_name(struct symbol *symbol);
void symbols_free(struct symbols *symbols);

/* These two parse `symbols->text`. */
void symbols_parse_kallsyms(struct symbols *symbols);
void symbols_parse_generated_code(struct symbols *symbols);
