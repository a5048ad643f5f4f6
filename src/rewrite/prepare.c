#include "rewrite/prepare.h"

#include "stream/deferred_chains.h"

bool has_ordered_readings(const struct preamble *preamble)
{
	return preamble_samples(preamble, SAMPLE_READ) ||
	       preamble_has_flag(preamble, ATTR_INHERIT_STAT);
}

struct stage *prepare_for(unsigned needs, bool sorted, const struct preamble *preamble,
                          struct stage *stage)
{
	/* Without trailers, names and maps have no time, and perf takes a file as it comes. */
	bool timed = preamble->events->attr.flags & ATTR_SAMPLE_ID_ALL;
	enum sort_depth depth;

	sorted |= needs & NEEDS_COUNTERS && has_ordered_readings(preamble);
	depth = sorted ? SORT_FULLY : SORT_AROUND_SAMPLES;
	if (needs & NEEDS_FRAMES && defers_callchains(preamble))
		return deferred_chain_joiner_new(depth, stage);
	return timed && (sorted || needs & (NEEDS_MACHINE | NEEDS_ORDER)) ? order_new(depth, stage)
	                                                                  : stage;
}
