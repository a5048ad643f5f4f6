#include "rewrite/clock/liveness_check.h"

#include "base/memory.h"

/* perf may have started this long before us, in the same pipeline. */
enum { HEAD_START_NS = 50000000, HELD_MAX = 4 * MIB };

struct liveness {
	struct stage stage;
	struct live_clock *clock;
	bool any_time_seen;
	bool decided;
	live_builder build; /* NULL if a stream that is not live is refused */
};

static int decide(struct stage *stage, bool is_live)
{
	struct liveness *liveness = (struct liveness *)stage;

	if (!is_live && !liveness->build)
		return fail("the stream is not evidently live: its times are not those of "
		            "now" CLOCK_ADVICE);
	if (is_live && liveness->build && liveness->build(stage->in, &stage->next))
		return -1;
	liveness->decided = true;
	return stage_describe(stage->next, stage->in) ? -1 : stage_send_made(stage);
}

/* A live record is stamped after this process began, and not in the future. */
static int judge(struct liveness *liveness, uint64_t time)
{
	struct clock_data now;

	liveness->any_time_seen = true;
	if (live_clock_read(liveness->clock, &now))
		return -1;
	if (time > now.clock_ns + HEAD_START_NS)
		return decide(&liveness->stage, false);
	return time + HEAD_START_NS + process_age() >= now.clock_ns ? decide(&liveness->stage, true)
	                                                            : 0;
}

static int hold(struct stage *stage, struct bytes records)
{
	struct liveness *liveness = (struct liveness *)stage;
	uint64_t newest = 0;

	if (liveness->any_time_seen &&
	    (stage->made.size > HELD_MAX || record_type(records.data) == RECORD_FINISHED_ROUND))
		return decide(stage, false) ? -1 : stage_records(stage->next, records);
	buffer_add(&stage->made, records);
	FOR_EACH_RECORD(record, records)
		if (is_real_time(record_time(stage->in, record)))
			newest = MAX(newest, record_time(stage->in, record));
	return newest ? judge(liveness, newest) : 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	if (((struct liveness *)stage)->decided)
		return stage_describe(stage->next, stage->in);
	return before && before->event_count != stage->in->event_count ? fail_for_late_event() : 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	return ((struct liveness *)stage)->decided ? stage_samples(stage->next, samples)
	                                           : hold(stage, samples);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	if (((struct liveness *)stage)->decided)
		return stage_record(stage->next, record);
	if (record_payload_size(record))
		return decide(stage, false) ? -1 : stage_record(stage->next, record);
	return hold(stage, record_bytes(record));
}

static int finish(struct stage *stage)
{
	return ((struct liveness *)stage)->decided ? 0 : decide(stage, false);
}

struct stage *liveness_switch_new(struct live_clock *clock, live_builder build, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .finish = finish };
	struct liveness *liveness = stage_new(&ops, sizeof(*liveness), next);

	liveness->clock = clock;
	liveness->build = build;
	return &liveness->stage;
}

struct stage *liveness_check_new(struct live_clock *clock, struct stage *next)
{
	return liveness_switch_new(clock, NULL, next);
}
