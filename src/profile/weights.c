#include "profile/weights.h"

#include <inttypes.h>

void note_losses(const struct losses *losses, uint64_t samples)
{
	uint64_t lost = losses_total(losses);

	/* No share is given, since an earlier tool may have dropped or added samples. */
	if (lost)
		note("%" PRIu64 " samples were lost while recording, beside the %" PRIu64
		     " here, so the totals are too low; `perf record -m` enlarges its buffers",
		     lost, samples);
}
