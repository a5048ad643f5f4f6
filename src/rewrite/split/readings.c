#include "rewrite/split/readings.h"

#include "machine/counters.h"

struct converter {
	struct stage stage;
	struct counters counters;
	void (*convert)(struct counters *totals, const struct preamble *preamble, uint8_t *record);
};

static int take_records(struct stage *stage, struct bytes records)
{
	struct converter *converter = (struct converter *)stage;
	struct buffer *made = &stage->made;

	buffer_set(made, records);
	for (size_t at = 0; at < made->size; at += record_size(made->data + at))
		converter->convert(&converter->counters, stage->in, made->data + at);
	return stage_send_made(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	return take_records(stage, record_bytes(record));
}

static void release(struct stage *stage)
{
	counters_free(&((struct converter *)stage)->counters);
}

static struct converter *converter_new(struct stage *next)
{
	static const struct stage_ops ops = { .samples = take_records,
		                              .record = take_record,
		                              .release = release };

	return stage_new(&ops, sizeof(struct converter), next);
}

struct stage *increase_maker_new(struct stage *next)
{
	struct converter *converter = converter_new(next);

	converter->convert = totals_to_increases;
	return &converter->stage;
}

struct stage *total_maker_new(struct stage *next)
{
	struct converter *converter = converter_new(next);

	converter->convert = increases_to_totals;
	return &converter->stage;
}
