#include "rewrite/waits/clock_choice.h"

#include "base/memory.h"
#include "rewrite/waits/wait_sources.h"

/* A clock that misses so many of its periods no longer covers the thread. */
enum { PERIODS_OF_GRACE = 8 };

struct clock {
	uint64_t rank;
	uint64_t from; /* the times that its samples have covered so far, in any thread */
	uint64_t to;
	uint64_t period;
};

static const struct clock *see_clock(struct table *clocks, uint32_t capture,
                                     const struct event *event, uint64_t time, uint64_t weight)
{
	const uint32_t key[] = { capture, event->index };
	struct clock *clock = table_obtain(clocks, BYTES_OF(key), sizeof(*clock));
	bool both_modes = !(event->attr.flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL));

	if (!clock->to) {
		clock->rank = stack_rank(event) << 1 | both_modes;
		clock->from = time - MIN(time, weight);
	}
	clock->to = time;
	clock->period = weight;
	return clock;
}

bool clock_choice_counts(struct clock_choice *choice, struct table *clocks, uint32_t capture,
                         const struct event *event, const uint8_t *sample, uint64_t time,
                         uint64_t weight)
{
	const struct clock *clock = see_clock(clocks, capture, event, time, weight);
	bool in_user = record_cpumode(sample) == CPUMODE_USER;
	struct counted_clock *counted = &choice->modes[in_user];

	if (choice->modes[!in_user].clock == clock)
		choice->modes[!in_user].missed = 0;
	if (!counted->clock || counted->clock == clock || counted->clock->to <= clock->from) {
		*counted = (struct counted_clock){ .clock = clock };
		return true;
	}
	counted->missed += weight;
	if (clock->rank > counted->clock->rank ||
	    counted->missed / PERIODS_OF_GRACE >= MAX(weight, counted->clock->period))
		*counted = (struct counted_clock){ .clock = clock };
	return false;
}
