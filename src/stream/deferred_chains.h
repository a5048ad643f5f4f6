/*
 * With `perf record --call-graph fp,defer`, a sample has only its kernel frames and a cookie. The
 * user frames follow in a record with the same cookie, when the thread leaves the kernel. This
 * stage joins the two, and gives out the result in time order.
 *
 * While a sample waits, so does everything newer. It goes on with its kernel frames alone if
 *  - its thread has exited or left the kernel since, so that the chain was lost; or
 *  - it has held up the output of a live pipe for a second, as a sleeping thread's would.
 */
#pragma once

#include "stream/order.h"

static inline bool defers_callchains(const struct preamble *preamble)
{
	return preamble_has_flag(preamble, ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
}

struct stage *deferred_chain_joiner_new(enum sort_depth depth, struct stage *next);
