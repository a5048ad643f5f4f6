/* Which of a recording's events tell when threads leave a CPU and return, and with what stacks. */
#pragma once

#include "stream/raw_fields.h"

#define NO_EVENT UINT32_MAX

/* Events are given by index. */
struct wait_sources {
	bool switch_records; /* they time the waits; or else `switches` does, being system-wide */
	uint32_t switches;   /* sampled as a thread leaves, so it has the stack */
	uint32_t clock;      /* cpu-clock or task-clock */

	/* Of sched:sched_switch, where it times the waits. */
	struct tracepoints fields;
	const struct tracepoint_field *leaving;
	const struct tracepoint_field *state;
	const struct tracepoint_field *returning;
};

/* Fails with the command that records what is missing. Free `*sources` in any case. */
int wait_sources_find(struct wait_sources *sources, const struct preamble *preamble,
                      bool needs_clock);
void wait_sources_free(struct wait_sources *sources);

/* Fails unless every CPU was recorded, since a span may end on any. */
int check_all_cpus(const struct preamble *preamble);

/* Whether the event is a tracepoint that was recorded at every hit, with a thread and a time. */
bool traces_every_hit(const struct event *event);
