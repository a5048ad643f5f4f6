/* A recording's COMPRESSED records are one zstd stream, and the records inside straddle them. */
#pragma once

#include "format/record.h"

#include <zstd.h>

/* A zeroed one is ready for use. */
struct decompressor {
	ZSTD_DStream *stream; /* NULL until it is first fed */
	ZSTD_inBuffer input;
	bool may_hold_more;
	struct buffer output; /* the caller drops from its front what it has used */
};

static inline bool is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* `record` may be cut short. It must stay in place until decompressor_step() gives 0. */
void decompressor_feed(struct decompressor *decompressor, struct bytes record);

/* Adds a bounded amount to `output`. Gives 1, or 0 when the record is used up, or -1. */
int decompressor_step(struct decompressor *decompressor);

void decompressor_free(struct decompressor *decompressor);
