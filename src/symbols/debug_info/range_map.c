#include "symbols/debug_info/range_map.h"

#include "base/memory.h"

/* The ranges that have started, with the greatest value on top. */
struct heap {
	const struct address_range **all;
	size_t count;
};

static void heap_push(struct heap *heap, const struct address_range *range)
{
	size_t at = heap->count++;

	for (; at && heap->all[(at - 1) / 2]->value < range->value; at = (at - 1) / 2)
		heap->all[at] = heap->all[(at - 1) / 2];
	heap->all[at] = range;
}

static void heap_pop(struct heap *heap)
{
	const struct address_range *last = heap->all[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
		         heap->all[child + 1]->value > heap->all[child]->value;
		if (heap->all[child]->value <= last->value)
			break;
		heap->all[at] = heap->all[child];
	}
	heap->all[at] = last;
}

void range_map_add(struct range_map *map, uint64_t start, uint64_t end, uint64_t value)
{
	if (start < end)
		*APPEND(map->all, map->count) = (struct address_range){ start, end, value };
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct address_range *)left)->start,
	               ((const struct address_range *)right)->start);
}

void range_map_settle(struct range_map *map)
{
	struct heap started = { alloc_resize(NULL, map->count, sizeof(void *)), 0 };
	struct range_map disjoint = { 0 };
	size_t next = 0;
	uint64_t at = 0;

	sort_array(map->all, map->count, sizeof(struct address_range), compare_starts);
	while (next < map->count || started.count) {
		uint64_t until = next < map->count ? map->all[next].start : UINT64_MAX;

		if (next < map->count && (!started.count || until <= at)) {
			at = until;
			heap_push(&started, &map->all[next++]);
		} else if (started.all[0]->end <= at) {
			heap_pop(&started);
		} else {
			until = MIN(until, started.all[0]->end);
			range_map_add(&disjoint, at, until, started.all[0]->value);
			at = until;
		}
	}
	free(started.all);
	range_map_free(map);
	*map = disjoint;
}

bool range_map_find(const struct range_map *map, uint64_t address, uint64_t *value)
{
	size_t started = count_up_to(map->all, map->count, sizeof(struct address_range), address);

	if (!started || address >= map->all[started - 1].end)
		return false;
	*value = map->all[started - 1].value;
	return true;
}

void range_map_free(struct range_map *map)
{
	free(map->all);
	*map = (struct range_map){ 0 };
}
