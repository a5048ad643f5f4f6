/*
 * Turns a sequence of records into COMPRESSED records, on two cores.
 *
 * perf decodes them all with one zstd stream, which may hold any number of frames. So the records
 * are cut into batches of a few megabytes, each a zstd frame of its own, and two batches are
 * compressed at a time. Failures use fail().
 */
#pragma once

#include "stream/out/output.h"

enum {
	COMPRESSION_LEVEL_MAX = 22,
	/* The room in which perf is to decode each record. */
	COMPRESSOR_DECODED_SIZE = 132 * 1024,
};

struct compressor *compressor_new(struct output *output, int level);

/* Both keep the order in which they are called. The second is for what must stay readable. */
int compressor_add(struct compressor *compressor, struct bytes records);
int compressor_add_plain(struct compressor *compressor, struct bytes bytes);

/* Passes all that was added on to the output. */
int compressor_flush(struct compressor *compressor);

/* Of what has been passed on, rounded down. */
uint32_t compressor_ratio(const struct compressor *compressor);

void compressor_free(struct compressor *compressor);
