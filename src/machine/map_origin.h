/* A copy of the record that made a map, so that the map can be written back as one. */
#pragma once

#include "base/memory.h"
#include "format/record.h"

struct map_origin {
	size_t references;
	uint64_t serial; /* a later one has a larger */
	uint8_t record[];
};

static inline struct map_origin *map_origin_new(const uint8_t *record, uint64_t serial)
{
	struct map_origin *origin = alloc_zeroed(1, sizeof(*origin) + record_size(record));

	*origin = (struct map_origin){ 1, serial };
	memcpy(origin->record, record, record_size(record));
	return origin;
}

/* These two take NULL too. */
static inline struct map_origin *map_origin_hold(struct map_origin *origin)
{
	if (origin)
		origin->references++;
	return origin;
}

static inline void map_origin_drop(struct map_origin *origin)
{
	if (origin && !--origin->references)
		free(origin);
}
