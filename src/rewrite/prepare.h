/* The stages that must come before one that keeps state. */
#pragma once

#include "query/state.h"
#include "stream/stage.h"

/* Whether some records hold counter readings that only make sense in time order. */
bool has_ordered_readings(const struct preamble *preamble);

/*
 * Puts time order, and the folding of deferred call chains, in front of `stage`, as far as
 * these needs and this recording call for. `sorted` asks for full order in any case.
 */
struct stage *prepare_for(unsigned needs, bool sorted, const struct preamble *preamble,
                          struct stage *stage);
