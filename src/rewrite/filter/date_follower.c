#include "rewrite/filter/date_follower.h"

struct date_follower {
	struct stage stage;
	const struct time_spans *spans;
	struct set *times;
	struct timeline timeline;
};

static int describe(struct stage *stage, const struct preamble *before)
{
	(void)before;
	timeline_describe(&((struct date_follower *)stage)->timeline, stage->in);
	return stage_describe(stage->next, stage->in);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct date_follower *follower = (struct date_follower *)stage;
	const struct era *era = timeline_update(&follower->timeline, record);

	if (era)
		time_spans_enter_era(follower->spans, era, follower->times);
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	timeline_free(&((struct date_follower *)stage)->timeline);
}

struct stage *date_follower_new(const struct time_spans *spans, struct set *times,
                                struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .release = release };
	struct date_follower *follower = stage_new(&ops, sizeof(*follower), next);

	follower->spans = spans;
	follower->times = times;
	return &follower->stage;
}
