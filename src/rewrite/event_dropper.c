#include "rewrite/event_dropper.h"

#include "base/memory.h"
#include "stream/translate.h"

struct event_dropper {
	struct stage stage;
	bool *dropped;
	uint32_t *places;
	struct translation translation;
};

static int describe(struct stage *stage, const struct preamble *before)
{
	struct event_dropper *dropper = (struct event_dropper *)stage;
	const struct preamble *in = stage->in;
	struct preamble *out;
	uint32_t kept = 0;

	if (before && before->event_count != in->event_count)
		return fail_for_late_event();
	out = preamble_copy(in);
	dropper->places = alloc_resize(dropper->places, in->event_count, sizeof(*dropper->places));
	FOR_EACH_EVENT(event, in) {
		dropper->places[event->index] = dropper->dropped[event->index] ? 0 : kept++;
		if (dropper->dropped[event->index])
			preamble_remove_event(out, kept);
	}
	FOR_EACH_EVENT(event, in)
		if (dropper->dropped[event->index] && !preamble_only_counts(in))
			buffer_add(&out->events->ids, buffer_bytes(&event->ids));
	dropper->translation =
		(struct translation){ .from = in, .to = out, .events = dropper->places };
	return stage_publish(stage, out);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	const bool *dropped = ((struct event_dropper *)stage)->dropped;
	bool any = false;

	FOR_EACH_RECORD(sample, samples)
		any |= dropped[sample_event(stage->in, sample)->index];
	if (!any)
		return stage_samples(stage->next, samples);
	FOR_EACH_RECORD(sample, samples)
		if (!dropped[sample_event(stage->in, sample)->index])
			buffer_add(&stage->made, record_bytes(sample));
	return stage_send_made_samples(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct event_dropper *dropper = (struct event_dropper *)stage;
	const struct event *event = record_event(stage->in, record);
	uint32_t type = record_type(record);

	if (type == RECORD_ID_INDEX && preamble_only_counts(stage->in))
		return 0;
	if (event && dropper->dropped[event->index] &&
	    (!is_kernel_record(record) || type == RECORD_READ))
		return 0;
	if (!is_kernel_record(record))
		return stage_record(stage->next, record);
	return translate(&dropper->translation, record, &stage->made) ? -1 : stage_send_made(stage);
}

static void release(struct stage *stage)
{
	free(((struct event_dropper *)stage)->dropped);
	free(((struct event_dropper *)stage)->places);
}

struct stage *event_dropper_new(bool *dropped, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .release = release };
	struct event_dropper *dropper = stage_new(&ops, sizeof(*dropper), next);

	dropper->dropped = dropped;
	return &dropper->stage;
}
