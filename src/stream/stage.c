#include "stream/stage.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "stream/descriptors.h"

void *stage_new(const struct stage_ops *ops, size_t size, struct stage *next)
{
	struct stage *stage = alloc_zeroed(1, size);

	stage->ops = ops;
	stage->next = next;
	return stage;
}

int stage_describe(struct stage *stage, const struct preamble *preamble)
{
	for (; stage; stage = stage->next) {
		const struct preamble *before = stage->in;

		stage->in = preamble;
		if (stage->ops->describe)
			return stage->ops->describe(stage, before);
	}
	return 0;
}

int stage_publish(struct stage *stage, struct preamble *edited)
{
	struct preamble *before = stage->out;
	int status;

	preamble_seal(edited);
	if (!preamble_ids_line_up(edited)) {
		preamble_free(edited);
		return fail("the events' samples could no longer be told apart, since their ids "
		            "would not be in one same place");
	}
	descriptors_refresh(edited);
	stage->out = edited;
	status = stage_describe(stage->next, edited);
	preamble_free(before);
	return status;
}

int stage_payload(struct stage *stage, struct bytes piece)
{
	while (stage && !stage->ops->payload)
		stage = stage->next;
	return stage ? stage->ops->payload(stage, piece) : 0;
}

int stage_records(struct stage *stage, struct bytes records)
{
	size_t sent = 0;

	FOR_EACH_RECORD(record, records) {
		size_t at = (size_t)(record - records.data);

		if (record_type(record) == RECORD_SAMPLE)
			continue;
		if (stage_samples(stage, bytes_at(records.data + sent, at - sent)) ||
		    stage_record(stage, record))
			return -1;
		sent = at + record_size(record);
	}
	return stage_samples(stage, bytes_from(records, sent));
}

int stage_send_made(struct stage *stage)
{
	struct bytes records = buffer_bytes(&stage->made);

	stage->made.size = 0;
	return stage_records(stage->next, records);
}

int stage_send_made_samples(struct stage *stage)
{
	struct bytes samples = buffer_bytes(&stage->made);

	stage->made.size = 0;
	return stage_samples(stage->next, samples);
}

int fail_for_late_event(void)
{
	return fail("an event is described after the first records; `perf-cat -o FILE` moves it to "
	            "the front");
}

int stages_flush(struct stage *first)
{
	for (struct stage *stage = first; stage; stage = stage->next)
		if (stage->in && stage->ops->flush && stage->ops->flush(stage))
			return -1;
	return 0;
}

int stages_tick(struct stage *first, int *wait_ms)
{
	*wait_ms = -1;
	for (struct stage *stage = first; stage; stage = stage->next) {
		uint64_t now;

		if (!stage->in || !stage->tick_ms)
			continue;
		now = monotonic_ms();
		if (now >= stage->next_tick_ms) {
			stage->next_tick_ms = now + (uint64_t)stage->tick_ms;
			if (stage->ops->tick(stage))
				return -1;
		}
		if (*wait_ms < 0 || stage->next_tick_ms - now < (uint64_t)*wait_ms)
			*wait_ms = (int)(stage->next_tick_ms - now);
	}
	return 0;
}

int stages_finish(struct stage *first)
{
	for (struct stage *stage = first; stage; stage = stage->next)
		if (stage->in && stage->ops->finish && stage->ops->finish(stage))
			return -1;
	return 0;
}

void stage_free(struct stage *stage)
{
	if (!stage)
		return;
	if (stage->ops->release)
		stage->ops->release(stage);
	preamble_free(stage->out);
	buffer_free(&stage->made);
	free(stage);
}

void stages_free(struct stage *first)
{
	while (first) {
		struct stage *next = first->next;

		stage_free(first);
		first = next;
	}
}
