/*
 * The functions that a JIT compiler has made, by address and time. It reuses addresses, so where
 * entries overlap the later one wins. Adding one takes constant time, and may go on between
 * searches.
 */
#pragma once

#include "machine/code_lists.h"

struct code_entry {
	uint64_t start;
	uint64_t size;
	uint64_t time; /* from when on it holds */
	size_t name_at;
	char *shown;
};

/* Zeroed, it is empty. */
struct code_index {
	struct code_entry *entries;
	size_t count;
	struct buffer names;
	struct table cells;
	uint32_t levels_used;
};

void code_index_add(struct code_index *index, uint64_t start, uint64_t size, uint64_t time,
                    struct bytes name);

/* NULL if there is none. It narrows `holds` to times at which the answer is the same. */
struct code_entry *code_index_find(const struct code_index *index, uint64_t address, uint64_t time,
                                   struct validity *holds);

/* Whether an entry shortly before this one gave `address` another name. */
bool code_index_was_reused(const struct code_index *index, const struct code_entry *entry,
                           uint64_t address);

/* Demangled. It lives as long as the index. */
const char *code_index_name(const struct code_index *index, struct code_entry *entry);

void code_index_free(struct code_index *index);
