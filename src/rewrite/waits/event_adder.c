#include "rewrite/waits/event_adder.h"

#include "base/memory.h"
#include "stream/descriptors.h"
#include "stream/translate.h"

#define ALWAYS_SAMPLED (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME)

/* These decide where the id is, and perf looks for every event's id where the first has it. */
#define AROUND_THE_ID (SAMPLE_IDENTIFIER | SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)

struct id_adder {
	struct stage stage;
	struct translation translation;
};

static bool has_room(const struct preamble *preamble)
{
	const uint64_t usable = ALWAYS_SAMPLED | SAMPLE_ID;
	uint64_t parts = preamble->events->attr.sample_type;

	return preamble->events->ids.size &&
	       (parts & SAMPLE_IDENTIFIER || (parts & usable) == usable);
}

/* A sole event takes any id, but one of two takes only its own, or 0 for the first. */
static uint64_t listed_id(struct translation *translation, const struct event *event, uint64_t id)
{
	return id_owner(translation->from, id) ? id : event_first_id(event);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct translation *translation = &((struct id_adder *)stage)->translation;
	struct preamble *out;

	(void)before;
	*translation = (struct translation){ .from = stage->in, .to = stage->in, .id = listed_id };
	if (has_room(stage->in))
		return stage_describe(stage->next, stage->in);
	translation->to = out = preamble_copy(stage->in);
	FOR_EACH_EVENT(event, out)
		event->attr.sample_type |= SAMPLE_IDENTIFIER;
	return stage_publish(stage, out);
}

static inline bool can_stay(const struct translation *translation, const uint8_t *record)
{
	const struct preamble *preamble = translation->from;
	uint64_t id;

	if (translation->to != preamble)
		return false;
	if (preamble->event_count > 1)
		return true;
	id = record_type(record) == RECORD_SAMPLE
	             ? load64(record + plan_id_offset(&preamble->events->plan))
	             : record_id(preamble, record);
	return !id || id_owner(preamble, id);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct translation *translation = &((struct id_adder *)stage)->translation;
	bool all_stay = true;

	FOR_EACH_RECORD(sample, samples)
		all_stay &= can_stay(translation, sample);
	if (all_stay)
		return stage_samples(stage->next, samples);
	FOR_EACH_RECORD(sample, samples)
		if (translate(translation, sample, &stage->made))
			return -1;
	return stage_send_made_samples(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct translation *translation = &((struct id_adder *)stage)->translation;
	bool has_event = is_kernel_record(record) || record_id(stage->in, record);

	if (!has_event || can_stay(translation, record))
		return stage_record(stage->next, record);
	return translate(translation, record, &stage->made) ? -1 : stage_send_made(stage);
}

struct stage *id_adder_new(struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record };

	return stage_new(&ops, sizeof(struct id_adder), next);
}

static uint64_t unused_id(const struct preamble *preamble)
{
	uint64_t id = 0;

	FOR_EACH_EVENT(event, preamble)
		for (size_t at = 0; at < event->ids.size; at += 8)
			id = MAX(id, load64(event->ids.data + at));
	for (id++; !id || id_owner(preamble, id);)
		id++;
	return id;
}

struct event *event_add(struct preamble *preamble, const char *name, struct attr attr)
{
	struct attr first = preamble->events->attr;
	struct event *added;
	uint64_t id;

	FOR_EACH_EVENT(event, preamble) {
		if (!strcmp(event->name, name)) {
			error_set("the recording has an event called %s already", name);
			return NULL;
		}
	}
	preamble_seal(preamble);
	id = unused_id(preamble);
	if (first.sample_type & SAMPLE_IDENTIFIER)
		attr.sample_type |= SAMPLE_IDENTIFIER;
	else
		attr.sample_type =
			(attr.sample_type & ~AROUND_THE_ID) | (first.sample_type & AROUND_THE_ID);
	attr.sample_type |= ALWAYS_SAMPLED | SAMPLE_PERIOD;
	attr.flags |= first.flags & (ATTR_SAMPLE_ID_ALL | ATTR_USE_CLOCKID);
	attr.clockid = first.clockid;
	attr.read_format = first.read_format;
	attr.period = 1;
	attr.size = ATTR_SIZE_BASE;
	added = preamble_add_event(preamble, BYTES_OF(attr), BYTES_OF(id));
	added->attr.size = MAX(first.size, ATTR_SIZE_BASE);
	buffer_add_zeros(&added->attr_tail, added->attr.size - ATTR_SIZE_BASE);
	replace_string(&added->name, copy_string(name));
	added->name_source = NAME_FROM_UPDATE;
	added->announce_name = true;
	descriptors_write_names(preamble);
	return added;
}
