/*
 * Several clocks may sample one thread, and the recording does not say which cover it or when. So
 * in each of a thread's two modes, the user's and the kernel's, one clock at a time is counted.
 * The choice rests on earlier samples alone, which keeps the totals free of bias.
 */
#pragma once

#include "base/table.h"
#include "stream/preamble.h"

struct clock;

/* A thread's. Zeroed, it is ready. */
struct clock_choice {
	struct counted_clock {
		const struct clock *clock;
		uint64_t missed; /* the time that others have told since it sampled the thread */
	} modes[2];
};

/* Whether this sample's weight is to be counted. `clocks` starts empty. */
bool clock_choice_counts(struct clock_choice *choice, struct table *clocks, uint32_t capture,
                         const struct event *event, const uint8_t *sample, uint64_t time,
                         uint64_t weight);
