/*
 * Most of a filter's time would go into writing back bytes that it has only looked at.
 * For a pipe, the kernel can pass the pages on instead: from the file, or from a second
 * pipe into which each block of the input is teed.
 */
#pragma once

#include "stream/in/source.h"

/* Call before reading up to `size` bytes from a ready pipe. Gives how many to read. */
size_t echo_prepare(struct source *source, uint64_t offset, size_t size);

/* Writes `bytes` to a pipe, as write_fully() would. They need not come from the source. */
int echo_write(struct source *source, struct bytes bytes, int pipe);

void echo_close(struct source *source);
