/*
 * perf record empties each CPU's buffer in turn, and then writes a FINISHED_ROUND marker. We call
 * that a sweep, and keep the word "round" for the counts of `perf stat`.
 * The marker promises that no record after marker N is older than the newest before marker N-1.
 */
#pragma once

#include "format/record.h"

struct sweeps {
	uint64_t newest;           /* of the times so far */
	uint64_t newest_at_marker; /* what that was at the last marker */
	uint64_t bound;            /* nothing older is still to come */
};

static inline void sweeps_see(struct sweeps *sweeps, uint64_t time)
{
	if (time > sweeps->newest && time != UINT64_MAX)
		sweeps->newest = time;
}

static inline void sweeps_mark(struct sweeps *sweeps)
{
	sweeps->bound = sweeps->newest_at_marker;
	sweeps->newest_at_marker = sweeps->newest;
}

/* The times of the first and last samples; both 0 while there are none. */
struct time_range {
	uint64_t first;
	uint64_t last;
};

static inline void time_range_add(struct time_range *range, uint64_t time)
{
	if (!is_real_time(time))
		return;
	/* Less one, a `first` of 0 wraps to the largest time, which saves a test. */
	if (time - 1 < range->first - 1)
		range->first = time;
	if (time > range->last)
		range->last = time;
}
