/* What fields are read from: the record in hand, and as much state as those fields need. */
#pragma once

#include "machine/counters.h"
#include "machine/frames.h"
#include "stream/raw_fields.h"

enum needs {
	NEEDS_MACHINE = 1 << 0,
	NEEDS_FRAMES = 1 << 1,
	NEEDS_COUNTERS = 1 << 2,
	NEEDS_TRACEPOINTS = 1 << 3,
	NEEDS_ORDER = 1 << 4, /* samples in their place among the other records, and no more */
};

struct query_state {
	unsigned needs;
	struct symbol_options symbol_options;
	bool shows_readings; /* STAT and READ records are asked about, not only samples */
	const struct preamble *preamble;

	const uint8_t *record;
	const struct event *event;      /* the record's own; may be NULL unless it is a sample */
	const struct increase *reading; /* the counter in hand, among the record's; or NULL */

	struct machine *machine;
	struct frames frames;
	bool frames_collected;
	struct counters counters;
	struct tracepoints tracepoints;
	struct table cpus; /* by id */
	bool has_clock;
	struct clock_data clock;
};

/* Set `needs` and `symbol_options` first. */
int query_describe(struct query_state *state, const struct preamble *preamble);
void query_state_free(struct query_state *state);

void query_take_readings(struct query_state *state);

/* Each record must come through one of these two, and is then the one in hand. */
static inline void query_take_sample(struct query_state *state, const uint8_t *sample)
{
	state->record = sample;
	state->event = sample_event(state->preamble, sample);
	state->frames_collected = false;
	state->reading = NULL;
	state->counters.count = 0;
	if (state->needs & NEEDS_COUNTERS && plan_has(&state->event->plan, PART_READ))
		query_take_readings(state);
}

void query_take_record(struct query_state *state, const uint8_t *record);

/* The event that the counter in hand counts, or else the record's. */
static inline const struct event *query_event(const struct query_state *state)
{
	return state->reading ? state->reading->event : state->event;
}

/* For a sample. */
struct thread *query_thread(struct query_state *state);
struct place *query_place(struct query_state *state);
const struct frames *query_frames(struct query_state *state);
