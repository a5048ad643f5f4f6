/*
 * Gives the stages after it what they declare that they need (see `needs` in stream/stage.h):
 * time order, whole call chains, and the run's one machine. What none needs costs nothing.
 */
#pragma once

#include "stream/stage.h"

/*
 * Make all the stages first. A stage that uses the machine must not come after one that holds
 * samples back past a later record, since by then the machine has moved on.
 */
struct stage *planner_new(struct stage *next);

/* Whether some records hold counter readings that only make sense in time order. */
bool has_ordered_readings(const struct preamble *preamble);
