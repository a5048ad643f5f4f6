/* Folds deferred user call chains into their samples. */
#pragma once

#include "stream/order.h"

static inline bool defers_callchains(const struct preamble *preamble)
{
	return preamble_has_flag(preamble, ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
}

/* A sample waits for its chain, so this comes with an order stage of the given depth after it. */
struct stage *deferred_chain_joiner_new(enum sort_depth depth, struct stage *next);
