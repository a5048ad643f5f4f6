/* The sorter's memory: copies of records, in large blocks that are used again and again. */
#pragma once

#include "base/bytes.h"

enum { SEGMENT_SIZE_MAX = 128 * 1024 };

/* Adjacent records in time order. */
struct segment {
	struct segment *next; /* the one that continues its run */
	struct block *block;
	uint64_t sequence; /* the order of arrival */
	uint64_t last_time;
	uint32_t size;
	uint32_t has_others; /* whether any is no sample */
	uint8_t data[];
};

struct segment_pool {
	struct block *current;
	struct block *spare;
	struct block *all;
	size_t bytes_in_use;
};

struct segment *segment_new(struct segment_pool *pool, struct bytes records);
/* False if there is no room behind it. */
bool segment_extend(struct segment_pool *pool, struct segment *segment, struct bytes records);
void segment_free(struct segment_pool *pool, struct segment *segment);
void segment_pool_free(struct segment_pool *pool);
