#include "symbols/jit/code_index.h"

#include "base/memory.h"
#include "symbols/demangle.h"

/*
 * Addresses are cut into cells of 4 KB, of 64 KB, and so on. An entry goes to the first level whose
 * cells are no smaller than it is, and so touches at most two of them.
 */
enum { FIRST_CELL_BITS = 12, BITS_PER_LEVEL = 4, LEVELS = 13, REUSE_SEARCH_MAX = 1024 };

/* The numbers of its entries, which also puts them in order of time. */
struct cell {
	uint32_t *entries;
	size_t count;
};

static unsigned cell_bits(unsigned level)
{
	return FIRST_CELL_BITS + level * BITS_PER_LEVEL;
}

static uint64_t cell_key(unsigned level, uint64_t address)
{
	return (address >> cell_bits(level)) * LEVELS + level;
}

static void add_to_cell(struct code_index *index, uint64_t key)
{
	struct cell *cell = table_obtain(&index->cells, BYTES_OF(key), sizeof(*cell));

	*APPEND(cell->entries, cell->count) = (uint32_t)(index->count - 1);
}

void code_index_add(struct code_index *index, uint64_t start, uint64_t size, uint64_t time,
                    struct bytes name)
{
	unsigned level = 0;

	size = MIN(size, UINT64_MAX - start);
	while (level < LEVELS && size > (uint64_t)1 << cell_bits(level))
		level++;
	if (!size || !name.size || level == LEVELS || index->count == INT32_MAX / 2)
		return;
	/* Threads that compile side by side may write slightly out of order. */
	if (index->count)
		time = MAX(time, index->entries[index->count - 1].time);
	*APPEND(index->entries, index->count) =
		(struct code_entry){ start, size, time, index->names.size, NULL };
	buffer_add(&index->names, name);
	buffer_add_char(&index->names, '\0');
	index->levels_used |= 1u << level;
	add_to_cell(index, cell_key(level, start));
	if (cell_key(level, start + size - 1) != cell_key(level, start))
		add_to_cell(index, cell_key(level, start + size - 1));
}

static const struct cell *cell_at(const struct code_index *index, unsigned level, uint64_t address)
{
	uint64_t key = cell_key(level, address);

	return index->levels_used >> level & 1 ? table_find(&index->cells, BYTES_OF(key)) : NULL;
}

static size_t count_made_by(const struct code_index *index, const struct cell *cell, uint64_t time)
{
	size_t low = 0;

	for (size_t high = cell->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (index->entries[cell->entries[middle]].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool covers(const struct code_entry *entry, uint64_t address)
{
	return address - entry->start < entry->size;
}

struct code_entry *code_index_find(const struct code_index *index, uint64_t address, uint64_t time,
                                   struct validity *holds)
{
	struct code_entry *latest = NULL;

	for (unsigned level = 0; level < LEVELS; level++) {
		const struct cell *cell = cell_at(index, level, address);
		size_t count = cell ? count_made_by(index, cell, time) : 0;

		if (cell && count < cell->count)
			holds->until = MIN(holds->until, index->entries[cell->entries[count]].time);
		while (count && !covers(&index->entries[cell->entries[count - 1]], address))
			count--;
		if (count && (!latest || &index->entries[cell->entries[count - 1]] > latest))
			latest = &index->entries[cell->entries[count - 1]];
	}
	if (latest)
		holds->from = MAX(holds->from, latest->time);
	return latest;
}

static const char *listed_name(const struct code_index *index, const struct code_entry *entry)
{
	return (const char *)index->names.data + entry->name_at;
}

bool code_index_was_reused(const struct code_index *index, const struct code_entry *entry,
                           uint64_t address)
{
	for (unsigned level = 0; level < LEVELS; level++) {
		const struct cell *cell = cell_at(index, level, address);

		for (size_t back = 1; cell && back <= MIN(cell->count, REUSE_SEARCH_MAX); back++) {
			const struct code_entry *other =
				&index->entries[cell->entries[cell->count - back]];

			if (covers(other, address) &&
			    strcmp(listed_name(index, other), listed_name(index, entry)) != 0)
				return true;
		}
	}
	return false;
}

const char *code_index_name(const struct code_index *index, struct code_entry *entry)
{
	if (!entry->shown)
		entry->shown = demangle(listed_name(index, entry));
	if (!entry->shown)
		entry->shown = copy_string(listed_name(index, entry));
	return entry->shown;
}

static void free_cell(void *value)
{
	free(((struct cell *)value)->entries);
}

void code_index_free(struct code_index *index)
{
	for (size_t i = 0; i < index->count; i++)
		free(index->entries[i].shown);
	free(index->entries);
	buffer_free(&index->names);
	table_clear(&index->cells, free_cell);
	*index = (struct code_index){ 0 };
}
