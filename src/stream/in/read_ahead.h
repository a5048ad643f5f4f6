/*
 * perf record loses samples while its pipe is full. So a thread empties that pipe at all times,
 * and offers the same bytes in a second pipe. In between they wait in 4 MB of memory, and then
 * in a spool.
 */
#pragma once

#include "base/stop.h"

#include <stdint.h>

#define READ_AHEAD_DEFAULT ((uint64_t)2 << 30)

struct read_ahead;

/*
 * Takes over the reading of `from`, until its end or STOP_READING. With `limit` bytes waiting,
 * it says so and lets the writer wait after all. Gives NULL through fail().
 */
struct read_ahead *read_ahead_start(int from, const char *name, uint64_t limit,
                                    const struct stop *stop);

/* The pipe to read in the place of `from`. */
int read_ahead_fd(const struct read_ahead *ahead);

/* Once that pipe has ended: gives 0 at the input's end, 1 if it was stopped, or -1 and errno. */
int read_ahead_outcome(const struct read_ahead *ahead);

void read_ahead_free(struct read_ahead *ahead);
