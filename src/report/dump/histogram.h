/* Samples over time, in bounded memory, without knowing the span in advance. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "stream/sweeps.h"

/* Zeroed, it is empty. */
struct histogram {
	struct table buckets; /* counts, by time >> shift */
	unsigned shift;
	uint64_t last_bucket;
	uint64_t *last_count;
	struct time_range range;
};

void histogram_enter(struct histogram *histogram, uint64_t time);

static inline void histogram_add(struct histogram *histogram, uint64_t time)
{
	if (!is_real_time(time))
		return;
	time_range_add(&histogram->range, time);
	if (!histogram->last_count || time >> histogram->shift != histogram->last_bucket)
		histogram_enter(histogram, time);
	++*histogram->last_count;
}

void histogram_plot(const struct histogram *histogram, struct buffer *text);
void histogram_free(struct histogram *histogram);
