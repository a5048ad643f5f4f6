/* What an event measures, for the tools that add up its weights. */
#pragma once

#include "stream/preamble.h"

/* A hybrid CPU has a variant of an event for each kind of core. Gives the first of them. */
const struct event *event_first_variant(const struct preamble *preamble, const struct event *event);

/*
 * perf-synth-wait marks the events that it adds by one of these in config1. The kernel ignores
 * that word in software events and tracepoints, so no recorded one has it.
 */
enum timed_event { TIMES_WAITS = 1, TIMES_WALL_CLOCK, TIMES_SYSCALLS };

/* Whether its weights are nanoseconds: on a CPU, or of any kind. */
bool event_counts_cpu_time(const struct event *event);
bool event_counts_time(const struct event *event);

/* Whether each sample is one duration that was measured, and none is left out. */
bool event_is_timed_exactly(const struct event *event);

/* Whether it has such durations and the samples of a CPU clock too. */
bool event_is_wall_clock(const struct event *event);
