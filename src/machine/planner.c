#include "machine/planner.h"

#include "machine/machine.h"
#include "stream/deferred_chains.h"
#include "stream/order.h"

bool has_ordered_readings(const struct preamble *preamble)
{
	return preamble_samples(preamble, SAMPLE_READ) ||
	       preamble_has_flag(preamble, ATTR_INHERIT_STAT);
}

static int describe_to_machine(struct stage *stage, const struct preamble *before)
{
	(void)before;
	machine_describe(stage->machine, stage->in);
	return stage_describe(stage->next, stage->in);
}

static int feed_machine(struct stage *stage, const uint8_t *record)
{
	machine_update(stage->machine, record);
	return stage_record(stage->next, record);
}

static void free_machine(struct stage *stage)
{
	machine_free(stage->machine);
}

static struct stage *machine_feeder_new(struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe_to_machine,
		                              .record = feed_machine,
		                              .release = free_machine };
	struct stage *feeder = stage_new(&ops, sizeof(*feeder), next);
	struct machine *machine = machine_new();

	for (struct stage *stage = feeder; stage; stage = stage->next)
		stage->machine = machine;
	return feeder;
}

static struct stage *provide(unsigned needs, const struct preamble *preamble, struct stage *chain)
{
	/* Without trailers, names and maps have no time, and perf takes a file as it comes. */
	bool timed = preamble->events->attr.flags & ATTR_SAMPLE_ID_ALL;
	bool sorted = needs & NEEDS_FULL_ORDER ||
	              (needs & NEEDS_COUNTERS && has_ordered_readings(preamble));
	enum sort_depth depth = sorted ? SORT_FULLY : SORT_AROUND_SAMPLES;

	if (needs & NEEDS_MACHINE)
		chain = machine_feeder_new(chain);
	if (needs & NEEDS_FRAMES && defers_callchains(preamble))
		return deferred_chain_joiner_new(depth, chain);
	if (timed && (sorted || needs & (NEEDS_MACHINE | NEEDS_ORDER)))
		return order_new(depth, chain);
	return chain;
}

static int plan(struct stage *stage, const struct preamble *before)
{
	unsigned needs = 0;

	if (!before) {
		for (const struct stage *later = stage->next; later; later = later->next)
			needs |= later->ops->needs ? later->ops->needs(later, stage->in) : 0;
		stage->next = provide(needs, stage->in, stage->next);
	}
	return stage_describe(stage->next, stage->in);
}

struct stage *planner_new(struct stage *next)
{
	static const struct stage_ops ops = { .describe = plan };

	return stage_new(&ops, sizeof(struct stage), next);
}
