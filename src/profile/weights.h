/*
 * How much a sample counts, and for which events. Most count their period for their own event.
 * One that reads counters, as with `-e '{a,b}:S'`, counts each one's increase instead.
 */
#pragma once

#include "format/bodies.h"
#include "machine/counters.h"

struct weight {
	const struct event *event;
	struct count count; /* a period has only the value */
	bool is_sample;     /* perf shows no sample for a counter that has not moved */
};

static inline struct weight weight_of_period(const struct event *event, const uint8_t *sample)
{
	return (struct weight){ event, { .value = event_period(event, sample) }, true };
}

/* The event is NULL for a member of a group that the recording does not describe. */
static inline struct weight weight_of_reading(const struct increase *reading)
{
	return (struct weight){ reading->event, reading->delta,
		                reading->event && reading->delta.value };
}

/* Gives the weight at `*position`, which starts at 0, and steps on. See FOR_EACH_WEIGHT. */
static inline bool next_weight(const struct counters *counters, const struct event *event,
                               const uint8_t *sample, size_t *position, struct weight *weight)
{
	if (!counters->count) {
		*weight = weight_of_period(event, sample);
		return !(*position)++;
	}
	while (*position < counters->count) {
		*weight = weight_of_reading(&counters->increases[(*position)++]);
		if (weight->event)
			return true;
	}
	return false;
}

/* Sets `weight` for each event that the sample counts for. `counters` has just taken the sample. */
#define FOR_EACH_WEIGHT(weight, counters, event, sample)                                           \
	for (size_t weight##_at = 0; next_weight(counters, event, sample, &weight##_at, &weight);)

/* As counters_update() for a sample, but at no cost if it reads no counter. */
static inline void weigh_sample(struct counters *counters, const struct preamble *preamble,
                                const struct event *event, const uint8_t *sample)
{
	counters->count = 0;
	if (plan_has(&event->plan, PART_READ))
		counters_update(counters, preamble, sample);
}

/* For a tool that has added up `samples` samples: says how many more the recorder lost, if any. */
void note_losses(const struct losses *losses, uint64_t samples);
