/* What FINISHED_ROUND promises: no record after marker N is older than the newest before N-1. */
#pragma once

#include "format/record.h"

struct rounds {
	uint64_t newest;
	uint64_t newest_at_marker;
	uint64_t bound; /* nothing older is still to come */
};

static inline void rounds_see(struct rounds *rounds, uint64_t time)
{
	if (time > rounds->newest && time != UINT64_MAX)
		rounds->newest = time;
}

static inline void rounds_mark(struct rounds *rounds)
{
	rounds->bound = rounds->newest_at_marker;
	rounds->newest_at_marker = rounds->newest;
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
	if (time - 1 < range->first - 1)
		range->first = time;
	if (time > range->last)
		range->last = time;
}
