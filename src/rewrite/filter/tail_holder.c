#include "rewrite/filter/tail_holder.h"

#include "base/memory.h"
#include "stream/order.h"

/* At the end the tail goes on in this many sweeps, so that no later stage has to hold it all. */
enum { FINAL_SWEEPS = 256 };

/* The next stage is an order stage of its own, which does the holding. */
struct tail_holder {
	struct stage stage;
	struct time_spans *spans;
	struct set *times;
	struct time_range samples;
	uint64_t length;
};

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct tail_holder *holder = (struct tail_holder *)stage;
	struct time_range times = holder->samples;

	FOR_EACH_RECORD(sample, samples)
		time_range_add(&times, sample_time(stage->in, sample));
	holder->samples = times;
	return stage_samples(stage->next, samples);
}

/* Takes the newest sample for the last. That changes no answer for the records before the tail. */
static uint64_t find_tail(struct tail_holder *holder)
{
	uint64_t last = holder->samples.last;

	holder->spans->samples.last = last;
	time_spans_enter_era(holder->spans, &(struct era){ 0 }, holder->times);
	return last - MIN(last, holder->length);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	if (record_type(record) == RECORD_FINISHED_ROUND)
		order_hold_from(stage->next, find_tail((struct tail_holder *)stage));
	return stage_record(stage->next, record);
}

static int finish(struct stage *stage)
{
	struct tail_holder *holder = (struct tail_holder *)stage;
	uint64_t start = find_tail(holder);

	start = MAX(start, holder->samples.first);
	for (uint64_t sweep = 0; sweep < FINAL_SWEEPS; sweep++) {
		order_hold_from(stage->next,
		                start + (holder->samples.last - start) / FINAL_SWEEPS * sweep);
		if (stage_record(stage->next, finished_round_record))
			return -1;
	}
	order_hold_from(stage->next, UINT64_MAX);
	return 0;
}

struct stage *tail_holder_new(struct time_spans *spans, struct set *times, struct stage *next)
{
	static const struct stage_ops ops = { .samples = take_samples,
		                              .record = take_record,
		                              .finish = finish };
	struct tail_holder *holder =
		stage_new(&ops, sizeof(*holder), order_new(SORT_AROUND_SAMPLES, next));

	holder->spans = spans;
	holder->times = times;
	holder->length = time_spans_tail_length(spans);
	order_hold_from(holder->stage.next, 0);
	return &holder->stage;
}
