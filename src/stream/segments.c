#include "stream/segments.h"

#include "base/memory.h"

#include <sys/mman.h>

enum { BLOCK_SIZE = 2 * MIB }; /* a huge page */

struct block {
	struct block *next_spare;
	struct block *next;
	size_t segments;
	size_t used;
};

static void take_block(struct segment_pool *pool)
{
	struct block *block = pool->spare;

	if (block) {
		pool->spare = block->next_spare;
	} else {
		block = aligned_alloc(BLOCK_SIZE, BLOCK_SIZE);
		if (!block)
			out_of_memory();
		/* Page faults would cost more than the sorting. A tiny recording is spared this. */
		if (pool->all)
			madvise(block, BLOCK_SIZE, MADV_HUGEPAGE);
		block->next = pool->all;
		pool->all = block;
	}
	block->segments = 0;
	block->used = sizeof(*block);
	pool->current = block;
	pool->bytes_in_use += BLOCK_SIZE;
}

struct segment *segment_new(struct segment_pool *pool, struct bytes records)
{
	size_t size = align_up(sizeof(struct segment) + records.size, 8);
	struct segment *segment;

	if (!pool->current || pool->current->used + size > BLOCK_SIZE)
		take_block(pool);
	segment = (struct segment *)((char *)pool->current + pool->current->used);
	*segment = (struct segment){ .block = pool->current, .size = (uint32_t)records.size };
	memcpy(segment->data, records.data, records.size);
	pool->current->used += size;
	pool->current->segments++;
	return segment;
}

bool segment_extend(struct segment_pool *pool, struct segment *segment, struct bytes records)
{
	struct block *block = pool->current;
	uint8_t *end = segment->data + segment->size;

	if (segment->block != block || end != (uint8_t *)block + block->used || records.size % 8 ||
	    block->used + records.size > BLOCK_SIZE ||
	    segment->size + records.size > SEGMENT_SIZE_MAX)
		return false;
	memcpy(end, records.data, records.size);
	block->used += records.size;
	segment->size += (uint32_t)records.size;
	return true;
}

void segment_free(struct segment_pool *pool, struct segment *segment)
{
	struct block *block = segment->block;

	if (--block->segments)
		return;
	if (block == pool->current)
		pool->current = NULL;
	block->next_spare = pool->spare;
	pool->spare = block;
	pool->bytes_in_use -= BLOCK_SIZE;
}

void segment_pool_free(struct segment_pool *pool)
{
	while (pool->all) {
		struct block *block = pool->all;

		pool->all = block->next;
		free(block);
	}
}
