#include "profile/weights.h"

#include <inttypes.h>

void note_losses(const struct losses *losses, uint64_t samples)
{
	uint64_t lost = losses_total(losses);

	if (lost)
		note("%" PRIu64
		     " samples were lost while recording (%.3g%%), so the totals are too low; "
		     "`perf record -m` enlarges its buffers",
		     lost, 100 * (double)lost / ((double)lost + (double)samples));
}
