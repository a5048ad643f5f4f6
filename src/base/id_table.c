#include "base/id_table.h"

#include "base/memory.h"
#include "base/table.h"

enum { ALIGNMENT = 8, FIRST_SLOT_COUNT = 256 };

struct id_slot {
	uint32_t hash;
	uint32_t end; /* of its entry's header, in units of ALIGNMENT; 0 if the slot is free */
};

/* The key follows it, so that a look-up touches only the slot and one place more. */
struct id_entry {
	uint32_t id;
	uint32_t size;
};

static const struct id_entry *entry_at(const struct id_table *table, size_t offset)
{
	return (const struct id_entry *)(table->entries.data + offset);
}

static void grow(struct id_table *table)
{
	size_t count = MAX(2 * table->slot_count, FIRST_SLOT_COUNT);
	struct id_slot *slots = alloc_zeroed(count, sizeof(*slots));

	for (size_t i = 0; i < table->slot_count; i++) {
		size_t at = table->slots[i].hash;

		if (!table->slots[i].end)
			continue;
		while (slots[at & (count - 1)].end)
			at++;
		slots[at & (count - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
}

static uint32_t add(struct id_table *table, struct id_slot *slot, uint32_t hash, struct bytes key)
{
	const struct id_entry entry = { (uint32_t)table->count, (uint32_t)key.size };

	if (table->entries.size / ALIGNMENT >= UINT32_MAX)
		out_of_memory();
	*APPEND(table->offsets, table->count) = table->entries.size;
	buffer_add(&table->entries, BYTES_OF(entry));
	*slot = (struct id_slot){ hash, (uint32_t)(table->entries.size / ALIGNMENT) };
	buffer_add(&table->entries, key);
	buffer_add_zeros(&table->entries, -key.size % ALIGNMENT);
	return entry.id;
}

uint32_t id_table_obtain(struct id_table *table, struct bytes key)
{
	uint32_t hash = (uint32_t)(hash_bytes(key) >> 32);

	if (2 * table->count >= table->slot_count)
		grow(table);
	for (size_t at = hash;; at++) {
		struct id_slot *slot = &table->slots[at & (table->slot_count - 1)];
		const struct id_entry *entry;

		if (!slot->end)
			return add(table, slot, hash, key);
		if (slot->hash != hash)
			continue;
		entry = entry_at(table, (size_t)slot->end * ALIGNMENT - sizeof(*entry));
		if (bytes_equal(key, bytes_at(entry + 1, entry->size)))
			return entry->id;
	}
}

struct bytes id_table_key(const struct id_table *table, uint32_t id)
{
	const struct id_entry *entry = entry_at(table, table->offsets[id]);

	return bytes_at(entry + 1, entry->size);
}

void id_table_free(struct id_table *table)
{
	free(table->slots);
	free(table->offsets);
	buffer_free(&table->entries);
	*table = (struct id_table){ 0 };
}
