#include "rewrite/rounds/stat_only.h"

#include "format/stat.h"

static int describe(struct stage *stage, const struct preamble *before)
{
	struct preamble *out = preamble_copy(stage->in);

	(void)before;
	FOR_EACH_EVENT(event, out) {
		event->attr.sample_type = 0;
		event->attr.period = 0;
		event->attr.flags &= ~(ATTR_FREQ | ATTR_SAMPLE_ID_ALL | ATTR_INHERIT_STAT);
	}
	preamble_forget_time_range(out);
	return stage_publish(stage, out);
}

static int drop(struct stage *stage, struct bytes bytes)
{
	(void)stage;
	(void)bytes;
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (is_stat_record(record) || type == RECORD_THREAD_MAP || type == RECORD_CPU_MAP ||
	    type == RECORD_EVENT_UPDATE)
		return stage_record(stage->next, record);
	return 0;
}

struct stage *stat_only_new(struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe, .samples = drop, .record = take_record, .payload = drop
	};

	return stage_new(&ops, sizeof(struct stage), next);
}
