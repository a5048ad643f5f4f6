/* What fields are read from: the record in hand, and as much state as those fields need. */
#pragma once

#include "machine/timeline.h"
#include "profile/stack_functions.h"
#include "profile/weights.h"
#include "query/ipc.h"
#include "stream/raw_fields.h"
#include "stream/stage.h"

/* A field may need these too, which the state provides for itself. */
enum { NEEDS_TRACEPOINTS = NEEDS_LAST << 1, NEEDS_LINES = NEEDS_LAST << 2 };

/* What the STAT record in hand has from the rest of its round. Zeroed where that is not known. */
struct round_in_hand {
	const uint8_t *closing; /* the STAT_ROUND */
	struct ipc_sums sums;
};

struct query_state {
	unsigned needs;
	struct symbol_options symbol_options;
	bool shows_readings; /* STAT and READ records are asked about, not only samples */
	const struct preamble *preamble;

	const uint8_t *record;
	const struct event *event;      /* the record's own; may be NULL unless it is a sample */
	const struct increase *reading; /* the counter in hand, among the record's; or NULL */
	struct round_in_hand round;

	struct machine *machine;
	struct call_stack call_stack;
	struct stack_functions functions;
	bool call_stack_collected;
	struct counters counters;
	struct tracepoints tracepoints;
	struct table cpus;        /* by id */
	struct buffer thread_map; /* the latest, with `shows_readings` */
	struct timeline timeline;
};

/* Set `needs` and `symbol_options` first. */
int query_describe(struct query_state *state, const struct preamble *preamble,
                   struct machine *machine);
void query_state_free(struct query_state *state);

void query_take_readings(struct query_state *state);

/* Each record must come through one of these two, and is then the one in hand. */
static inline void query_take_sample(struct query_state *state, const uint8_t *sample)
{
	state->record = sample;
	state->event = sample_event(state->preamble, sample);
	state->call_stack_collected = false;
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
static inline struct weight query_weight(const struct query_state *state)
{
	return state->reading ? weight_of_reading(state->reading)
	                      : weight_of_period(state->event, state->record);
}

struct thread *query_thread(struct query_state *state);
struct place *query_place(struct query_state *state);
const struct stack_functions *query_call_stack(struct query_state *state);
