#include "base/table.h"

#include "base/memory.h"

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)hash_bytes(bytes_at(key, size)))
#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

/* The value follows the entry, and the key follows the value. */
struct table_entry {
	UT_hash_handle hh;
	max_align_t value[];
};

static struct table_entry *entry_of(const void *value)
{
	return (struct table_entry *)((const char *)value - offsetof(struct table_entry, value));
}

static void *value_of(struct table_entry *entry)
{
	return entry ? entry->value : NULL;
}

/* Two words at a time, in two chains that do not wait for each other. */
uint64_t hash_bytes(struct bytes bytes)
{
	uint64_t even = bytes.size;
	uint64_t odd = 0;
	size_t at = 0;

	for (; at + 16 <= bytes.size; at += 16) {
		even = hash_word(even ^ load64(bytes.data + at));
		odd = hash_word(odd + load64(bytes.data + at + 8));
	}
	if (at + 8 <= bytes.size) {
		even = hash_word(even ^ load64(bytes.data + at));
		at += 8;
	}
	for (; at < bytes.size; at++)
		odd = odd * 257 + bytes.data[at];
	return hash_word(hash_word(odd) + even);
}

void *table_find(const struct table *table, struct bytes key)
{
	struct table_entry *entry;

	HASH_FIND(hh, table->entries, key.size ? key.data : (const uint8_t *)"", (unsigned)key.size,
	          entry);
	return value_of(entry);
}

void *table_obtain(struct table *table, struct bytes key, size_t size)
{
	void *value = table_find(table, key);
	struct table_entry *entry;
	uint8_t *stored_key;

	if (value)
		return value;
	entry = alloc_zeroed(1, sizeof(*entry) + align_up(size, 8) + key.size + 1);
	stored_key = (uint8_t *)entry->value + align_up(size, 8);
	if (key.size)
		memcpy(stored_key, key.data, key.size);
	HASH_ADD_KEYPTR(hh, table->entries, stored_key, (unsigned)key.size, entry);
	return entry->value;
}

void table_remove(struct table *table, void *value)
{
	struct table_entry *entry = entry_of(value);

	HASH_DEL(table->entries, entry);
	free(entry);
}

size_t table_count(const struct table *table)
{
	return HASH_COUNT(table->entries);
}

struct bytes table_key(const void *value)
{
	return bytes_at(entry_of(value)->hh.key, entry_of(value)->hh.keylen);
}

void table_clear(struct table *table, void (*release)(void *value))
{
	struct table_entry *entry = table->entries;

	HASH_CLEAR(hh, table->entries);
	while (entry) {
		struct table_entry *next = entry->hh.next;

		if (release)
			release(entry->value);
		free(entry);
		entry = next;
	}
}

const char *table_intern(struct table *table, struct bytes text)
{
	return (const char *)table_key(table_obtain(table, text, 0)).data;
}

void *table_first(const struct table *table)
{
	return value_of(table->entries);
}

void *table_next(const void *value)
{
	return value_of(entry_of(value)->hh.next);
}
