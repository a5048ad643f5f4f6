#include "rewrite/filter/pruner.h"

#include "machine/audience.h"

struct pruner {
	struct stage stage;
	struct audience audience;
	struct restater restater;
};

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return RESTATER_NEEDS;
}

static bool keeps_later_records(const struct pruner *pruner)
{
	return pruner->audience.narration.mode == RESTATE_EARLIER;
}

static struct restater *restater_of(struct pruner *pruner)
{
	if (!pruner->audience.first)
		audience_admit(&pruner->audience, &pruner->restater, pruner->stage.next);
	return &pruner->restater;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	(void)before;
	if (stage->in->facts.hardware_trace)
		return fail("a hardware trace cannot be pruned, since only decoding it shows what "
		            "it needs; "
		            "turn it into samples with `perf inject --itrace --strip`");
	audience_describe(&((struct pruner *)stage)->audience, stage->machine);
	return stage_describe(stage->next, stage->in);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	return restater_samples(restater_of((struct pruner *)stage), samples);
}

/* Counts and losses always stay. A thread's context switches stay once it has had a sample. */
static bool is_needed(struct pruner *pruner, const uint8_t *record)
{
	uint32_t type = record_type(record);
	uint64_t ids = record_word(pruner->stage.in, record, PART_TID, UINT64_MAX);

	if (!is_kernel_record(record) || type == RECORD_READ)
		return true;
	if (keeps_later_records(pruner))
		return pruner->audience.first;
	return type == RECORD_LOST || type == RECORD_LOST_SAMPLES ||
	       told_thread(&restater_of(pruner)->told, (uint32_t)(ids >> 32));
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct pruner *pruner = (struct pruner *)stage;

	if (record_type(record) == RECORD_FINISHED_ROUND)
		return restater_mark(&pruner->restater);
	if (audience_take(&pruner->audience, record))
		return -1;
	if (describes_machine(record) || !is_needed(pruner, record))
		return 0;
	return restater_record(restater_of(pruner), record);
}

static int finish(struct stage *stage)
{
	return restater_catch_up(restater_of((struct pruner *)stage));
}

static void release(struct stage *stage)
{
	audience_free(&((struct pruner *)stage)->audience);
}

struct stage *pruner_new(enum pruning pruning, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct pruner *pruner = stage_new(&ops, sizeof(*pruner), next);

	pruner->audience.narration.mode =
		pruning == PRUNE_EVERYWHERE ? RESTATE_NEEDED : RESTATE_EARLIER;
	return &pruner->stage;
}
