/* Which of a recording's events tell when threads leave a CPU and return, and with what stacks. */
#pragma once

#include "stream/raw_fields.h"

/* The parts of a sample that give its stack. */
#define STACK_PARTS (SAMPLE_CALLCHAIN | SAMPLE_REGS_USER | SAMPLE_STACK_USER)

/* The richer stack is higher, since a copy of the stack has the higher bits. */
static inline uint64_t stack_rank(const struct event *event)
{
	return event->attr.sample_type & STACK_PARTS;
}

/* What one event tells. */
struct wait_source {
	bool is_switch; /* sampled as a thread leaves, so it has the stack */
	bool is_clock;  /* cpu-clock or task-clock, if they are needed */

	/* Of sched:sched_switch, where it times the waits. */
	const struct tracepoint_field *leaving;
	const struct tracepoint_field *state;
	const struct tracepoint_field *returning;
};

struct wait_sources {
	bool switch_records; /* they time the waits; or else sched_switch does, being system-wide */
	bool switch_records_on_dummy;
	struct wait_source *by_event;
	size_t clock_count;
	struct tracepoints fields;
};

/* Fails with the command that records what is missing. Free `*sources` in any case. */
int wait_sources_find(struct wait_sources *sources, const struct preamble *preamble,
                      bool needs_clock);
void wait_sources_free(struct wait_sources *sources);

/* Fails if the way in which the event was recorded makes it of no use for timing. */
int check_usable(const struct event *event, bool needs_every_hit);

/* Fails unless every CPU was recorded, since a span may end on any. */
int check_all_cpus(const struct preamble *preamble);

/* Whether the event is a tracepoint that was recorded at every hit, with a thread and a time. */
bool traces_every_hit(const struct event *event);
