#include "profile/cut_stacks.h"

#include "base/error.h"

#include <inttypes.h>

const char truncated_name[] = "[truncated]";

void note_cut_stacks(const struct cut_stacks *cut)
{
	if (cut->short_copies)
		note("%" PRIu64 " of %" PRIu64
		     " call stacks are truncated, because too little of the "
		     "stack was copied; `perf record --call-graph dwarf,65528` copies the most",
		     cut->short_copies, cut->all);
	if (cut->full_chains)
		note("%" PRIu64 " of %" PRIu64
		     " call stacks are at the kernel's limit, and may lack "
		     "their outer frames; `sysctl kernel.perf_event_max_stack` raises it",
		     cut->full_chains, cut->all);
	if (cut->wild_chains)
		note("at least %" PRIu64 " of %" PRIu64
		     " call stacks have wrong callers, as in code that was built without frame "
		     "pointers; `perf record --call-graph dwarf` needs none",
		     cut->wild_chains, cut->all);
}
