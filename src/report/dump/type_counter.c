#include "report/dump/type_counter.h"

#include "stream/out/preamble_records.h"

struct type_counter {
	struct stage stage;
	struct type_tally *tallies;
};

static int count_record(struct stage *stage, const uint8_t *record)
{
	struct type_tally *tally = &((struct type_counter *)stage)->tallies[record_type(record)];

	tally->records++;
	tally->bytes += record_size(record) + record_payload_size(record);
	return stage_record(stage->next, record);
}

static int count_samples(struct stage *stage, struct bytes samples)
{
	struct type_tally *tally = &((struct type_counter *)stage)->tallies[RECORD_SAMPLE];
	uint64_t count = 0;

	FOR_EACH_RECORD(sample, samples)
		count++;
	tally->records += count;
	tally->bytes += samples.size;
	return stage_samples(stage->next, samples);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	static const struct stage_ops ops = { .record = count_record };
	/* The preamble's records are counted, and go no further. */
	struct type_counter last = { .stage.ops = &ops,
		                     .tallies = ((struct type_counter *)stage)->tallies };

	return preamble_list(stage->in, before, &last.stage)
	               ? -1
	               : stage_describe(stage->next, stage->in);
}

struct stage *type_counter_new(struct type_tally tallies[RECORD_TYPE_LIMIT], struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = count_samples,
		                              .record = count_record };
	struct type_counter *counter = stage_new(&ops, sizeof(*counter), next);

	counter->tallies = tallies;
	return &counter->stage;
}
