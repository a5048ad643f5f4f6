/* Instructions per cycle, from whatever counts those two. */
#pragma once

#include "machine/counters.h"

struct ipc_sums {
	double of[COUNTS_INSTRUCTIONS + 1];
};

static inline void ipc_sums_add(struct ipc_sums *sums, const struct preamble *preamble,
                                const struct event *event, struct count count)
{
	sums->of[counter_role(preamble, event)] += scaled_value(count);
}

static inline bool ipc_sums_ratio(const struct ipc_sums *sums, double *ipc)
{
	if (sums->of[COUNTS_CYCLES] <= 0 || sums->of[COUNTS_INSTRUCTIONS] <= 0)
		return false;
	*ipc = sums->of[COUNTS_INSTRUCTIONS] / sums->of[COUNTS_CYCLES];
	return true;
}
