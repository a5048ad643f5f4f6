#include "rewrite/scrub/scrubber.h"

#include "base/memory.h"
#include "rewrite/scrub/public_preamble.h"
#include "rewrite/scrub/public_records.h"
#include "rewrite/scrub/public_samples.h"

struct scrubber {
	struct stage stage;
	size_t event_count;
	bool dropped_trace;
	struct scrubbing scrubbing;
};

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return NEEDS_MACHINE | NEEDS_FRAMES;
}

static void free_tracepoints(struct scrubber *scrubber)
{
	for (size_t i = 0; i < scrubber->event_count; i++)
		public_tracepoint_free(&scrubber->scrubbing.tracepoints[i]);
	free(scrubber->scrubbing.tracepoints);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct scrubber *scrubber = (struct scrubber *)stage;
	struct scrubbing *scrubbing = &scrubber->scrubbing;
	struct preamble *public;

	(void)before;
	free_tracepoints(scrubber);
	scrubber->event_count = stage->in->event_count;
	scrubbing->tracepoints =
		alloc_zeroed(scrubber->event_count, sizeof(*scrubbing->tracepoints));
	public = public_preamble_new(stage->in, scrubbing->mover.stand_ins, scrubbing->tracepoints);
	scrubbing->recorded = stage->in;
	scrubbing->public = public;
	scrubbing->machine = stage->machine;
	return stage_publish(stage, public);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (public_sample_add(&((struct scrubber *)stage)->scrubbing, sample, &stage->made))
			return -1;
	return stage_send_made_samples(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	public_record_add(&((struct scrubber *)stage)->scrubbing, record, &stage->made);
	return stage_send_made(stage);
}

static int drop_payload(struct stage *stage, struct bytes piece)
{
	(void)piece;
	((struct scrubber *)stage)->dropped_trace = true;
	return 0;
}

static int finish(struct stage *stage)
{
	const struct scrubber *scrubber = (struct scrubber *)stage;

	if (scrubber->dropped_trace)
		note("the hardware trace is left out; `perf inject --itrace --strip` turns it into "
		     "samples first");
	note("what remains: the kinds of event, weights, times, process and CPU numbers, and call "
	     "chains as offsets into each binary");
	if (preamble_samples_tracepoints(stage->out))
		note("of tracepoints, fields that hold small numbers remain");
	stand_ins_report(scrubber->scrubbing.mover.stand_ins);
	return 0;
}

static void release(struct stage *stage)
{
	free_tracepoints((struct scrubber *)stage);
	address_mover_free(&((struct scrubber *)stage)->scrubbing.mover);
}

struct stage *scrubber_new(struct stand_ins *stand_ins, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.payload = drop_payload,
		.finish = finish,
		.release = release,
	};
	struct scrubber *scrubber = stage_new(&ops, sizeof(*scrubber), next);

	scrubber->scrubbing.mover.stand_ins = stand_ins;
	return &scrubber->stage;
}
