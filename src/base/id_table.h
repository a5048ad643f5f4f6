/*
 * Numbers distinct byte strings 0, 1, 2... in the order in which they first come. Unlike a table
 * it cannot remove any, and in return takes a third of the time and little memory beyond the keys.
 */
#pragma once

#include "base/buffer.h"

/* Zeroed, it is empty. */
struct id_table {
	size_t count;
	struct id_slot *slots;
	size_t slot_count; /* a power of two */
	struct buffer entries;
	size_t *offsets; /* of each entry, by id */
};

/* A new key gets the id that `count` had. */
uint32_t id_table_obtain(struct id_table *table, struct bytes key);
/* Aligned for any integer, and valid until the next key is added. */
struct bytes id_table_key(const struct id_table *table, uint32_t id);
void id_table_free(struct id_table *table);
