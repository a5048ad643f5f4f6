#include "rewrite/clock/clock_stamper.h"

struct clock_stamper {
	struct stage stage;
	struct clock_data anchor;
};

static int describe(struct stage *stage, const struct preamble *before)
{
	struct preamble *out = preamble_copy(stage->in);

	(void)before;
	preamble_set_feature(out, FEATURE_CLOCK_DATA,
	                     BYTES_OF(((struct clock_stamper *)stage)->anchor));
	return stage_publish(stage, out);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	return is_clock_data(record) ? 0 : stage_record(stage->next, record);
}

struct stage *clock_stamper_new(struct clock_data anchor, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe, .record = take_record };
	struct clock_stamper *stamper = stage_new(&ops, sizeof(*stamper), next);

	stamper->anchor = anchor;
	return &stamper->stage;
}
