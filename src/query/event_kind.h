/* What an event measures, for the tools that add up its weights. */
#pragma once

#include "stream/preamble.h"

/* A hybrid CPU has a variant of an event for each kind of core. Gives the first of them. */
const struct event *event_first_variant(const struct preamble *preamble, const struct event *event);

/* Whether its weights are nanoseconds: on a CPU, or of any kind. */
bool event_counts_cpu_time(const struct event *event);
bool event_counts_time(const struct event *event);
