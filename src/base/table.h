/* A hash table from bytes to values that never move. A zeroed table is empty. */
#pragma once

#include "base/bytes.h"

struct table {
	struct table_entry *entries;
};

void *table_find(const struct table *table, struct bytes key);

/* The key's value, which is added as `size` zero bytes if it is missing. */
void *table_obtain(struct table *table, struct bytes key, size_t size)
	__attribute__((returns_nonnull));

void table_remove(struct table *table, void *value);
size_t table_count(const struct table *table);

/* The key is followed by a NUL, so a text key is a C string. */
struct bytes table_key(const void *value);

/* `release`, if given, frees what a value points to. */
void table_clear(struct table *table, void (*release)(void *value));

/* One copy per distinct text, so that equal names are equal pointers. */
const char *table_intern(struct table *table, struct bytes text);

void *table_first(const struct table *table);
void *table_next(const void *value);

/* In order of insertion. The body may remove `value`. */
#define TABLE_FOR_EACH(type, value, table)                                                         \
	for (type *value = table_first(table), *following;                                         \
	     value && (following = table_next(value), true); value = following)

/* Spreads a word over all bits; the top ones are best. */
static inline uint64_t hash_word(uint64_t word)
{
	unsigned __int128 product = (unsigned __int128)word * 0x9e3779b97f4a7c15u;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Merged recordings store what this and hash_word() give, so neither may change. */
uint64_t hash_bytes(struct bytes bytes);
