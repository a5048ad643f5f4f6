/*
 * Most of a filter's time would go into writing back bytes that it has only looked at. For a
 * pipe, the kernel can pass the pages on instead: from a file, or from a side pipe into which
 * each block of a piped input is teed before it is read.
 */
#pragma once

#include "base/bytes.h"

/* Zeroed, it is ready. The side pipe holds the input's bytes from `start` to `end`. */
struct splicer {
	bool was_wanted; /* since the last block was read */
	bool is_open;
	int side[2];
	int drain;
	uint64_t start;
	uint64_t end;
};

/* Call before reading up to `size` bytes at `offset` of a ready pipe. Gives how many to read. */
size_t splicer_tee(struct splicer *splicer, int from, uint64_t offset, size_t size);

/*
 * Each writes `bytes`, which were read at `offset` of the input, to a pipe as write_fully()
 * would, and sets `*spliced` if any went without a copy.
 */
int splicer_write_teed(struct splicer *splicer, struct bytes bytes, uint64_t offset, int pipe,
                       bool *spliced);
int splicer_write_from_file(int file, struct bytes bytes, uint64_t offset, int pipe, bool *spliced);

void splicer_close(struct splicer *splicer);
