/* From address ranges to numbers. Where ranges overlap, the greatest number wins. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_range {
	uint64_t start;
	uint64_t end;
	uint64_t value;
};

/* Zeroed, it is empty. */
struct range_map {
	struct address_range *all;
	size_t count;
};

void range_map_add(struct range_map *map, uint64_t start, uint64_t end, uint64_t value);
/* Call after adding, before range_map_find(). */
void range_map_settle(struct range_map *map);
bool range_map_find(const struct range_map *map, uint64_t address, uint64_t *value);
void range_map_free(struct range_map *map);
