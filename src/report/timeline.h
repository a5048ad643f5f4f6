/* Samples over time, in bounded memory, without knowing the span in advance. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "stream/rounds.h"

/* Zeroed, it is empty. */
struct timeline {
	struct table buckets; /* counts, by time >> shift */
	unsigned shift;
	uint64_t last_bucket;
	uint64_t *last_count;
	struct time_range range;
};

void timeline_enter(struct timeline *timeline, uint64_t time);

static inline void timeline_add(struct timeline *timeline, uint64_t time)
{
	if (!is_real_time(time))
		return;
	time_range_add(&timeline->range, time);
	if (!timeline->last_count || time >> timeline->shift != timeline->last_bucket)
		timeline_enter(timeline, time);
	++*timeline->last_count;
}

void timeline_plot(const struct timeline *timeline, struct buffer *text);
void timeline_free(struct timeline *timeline);
