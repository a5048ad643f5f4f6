#include "stream/translate.h"

#include "format/bodies.h"
#include "format/layout.h"

static const struct event *target_of(const struct translation *translation,
                                     const struct event *from)
{
	return &translation->to->events[translation->events ? translation->events[from->index]
	                                                    : from->index];
}

static void patch_id(struct translation *translation, const struct event *event, uint8_t *at)
{
	uint64_t id = load64(at);

	/* 0 stands for the first event, and can stay while that event stays first. */
	if (!id && !translation->explicit_ids && !target_of(translation, event)->index)
		return;
	id = id ? id : event_first_id(event);
	if (translation->id)
		id = translation->id(translation, event, id);
	store(at, 8, id);
}

static void patch_other_id(struct translation *translation, const struct event *near, uint8_t *at)
{
	const struct event *owner = id_owner(translation->from, load64(at));

	if (translation->id && load64(at))
		store(at, 8, translation->id(translation, owner ? owner : near, load64(at)));
}

static void patch_pid(struct translation *translation, uint8_t *at)
{
	if (translation->pid)
		store(at, 4, translation->pid(translation, load32(at)));
}

static void patch_time(const struct translation *translation, uint8_t *at)
{
	uint64_t time = load64(at);

	if (is_real_time(time))
		store(at, 8, time + translation->time_shift);
}

static void patch_address(struct translation *translation, uint8_t *at)
{
	if (translation->address)
		store(at, 8, translation->address(translation, load64(at)));
}

/* A sample's parts lie after its start, a trailer's before its end. */
static inline void patch_shared_parts(struct translation *translation, const struct event *event,
                                      uint8_t *base, const uint8_t *offset, ptrdiff_t direction)
{
	if (offset[PART_IDENTIFIER])
		patch_id(translation, event, base + direction * offset[PART_IDENTIFIER]);
	if (offset[PART_ID])
		patch_id(translation, event, base + direction * offset[PART_ID]);
	if (offset[PART_STREAM_ID])
		patch_other_id(translation, event, base + direction * offset[PART_STREAM_ID]);
	if (offset[PART_TID]) {
		patch_pid(translation, base + direction * offset[PART_TID]);
		patch_pid(translation, base + direction * offset[PART_TID] + 4);
	}
	if (offset[PART_TIME])
		patch_time(translation, base + direction * offset[PART_TIME]);
}

static void patch_sample_addresses(struct translation *translation, const struct sample_plan *plan,
                                   uint8_t *sample)
{
	struct bytes chain = callchain_words(sample_part(plan, sample, PART_CALLCHAIN));
	struct bytes branches = branch_entries(plan, sample_part(plan, sample, PART_BRANCHES));

	if (plan->offset[PART_IP])
		patch_address(translation, sample + plan->offset[PART_IP]);
	for (struct chain_section section; chain_take_section(&chain, &section);)
		for (size_t at = 0; at < section.addresses.size; at += 8)
			patch_address(translation, (uint8_t *)section.addresses.data + at);
	for (size_t at = 0; at < branches.size; at += BRANCH_ENTRY_SIZE) {
		patch_address(translation, (uint8_t *)branches.data + at);
		patch_address(translation, (uint8_t *)branches.data + at + 8);
	}
}

static void patch_reading_ids(struct translation *translation, const struct event *event,
                              const struct sample_plan *plan, uint8_t *sample)
{
	uint64_t format = plan->read_format;
	size_t count = format & READ_ID ? readings_count(format, sample + plan->fixed_size) : 0;

	for (size_t i = 0; i < count; i++)
		patch_other_id(translation, event,
		               sample + reading_locate(format, i, plan->fixed_size).id);
}

static void patch_raw_pids(struct translation *translation, const struct event *event,
                           struct bytes raw)
{
	const struct tracepoint_fields *fields = &translation->tracepoints->by_event[event->index];

	for (size_t i = 0; i < fields->count && !translation->tracepoints->big_endian; i++) {
		struct bytes pid = { 0 };

		if (fields->all[i].is_pid)
			pid = tracepoint_field_bytes(&fields->all[i], raw, false);
		if (pid.size >= 4 && (int32_t)load32(pid.data) > 0)
			patch_pid(translation, (uint8_t *)pid.data);
	}
}

/* Whichever of the two ids was there serves as the other. */
static void complete_ids(struct sample_parts *parts)
{
	uint64_t id =
		sample_parts_word(parts, PART_IDENTIFIER, sample_parts_word(parts, PART_ID, 0));

	sample_parts_set_word(parts, PART_IDENTIFIER, id);
	sample_parts_set_word(parts, PART_ID, id);
}

void sample_parts_complete(const struct event *from, const struct event *to,
                           struct sample_parts *parts, uint64_t chain_storage[3])
{
	if (!sample_parts_have(parts, PART_PERIOD))
		sample_parts_set_word(parts, PART_PERIOD, from->attr.period);
	if (plan_has(&to->plan, PART_CALLCHAIN) && !sample_parts_have(parts, PART_CALLCHAIN) &&
	    sample_parts_have(parts, PART_IP)) {
		chain_storage[0] = 2;
		chain_storage[1] = context_of(parts->misc & MISC_CPUMODE);
		chain_storage[2] = sample_parts_word(parts, PART_IP, 0);
		sample_parts_set(parts, PART_CALLCHAIN, bytes_at(chain_storage, 24));
	}
}

static int translate_sample(struct translation *translation, const uint8_t *sample,
                            struct buffer *out)
{
	const struct event *from = sample_event(translation->from, sample);
	const struct event *to = target_of(translation, from);
	size_t start = out->size;

	if (from->plan.present == to->plan.present) {
		buffer_add(out, record_bytes(sample));
	} else if (to->plan.present == (from->plan.present | 1u << PART_IDENTIFIER) &&
	           record_size(sample) + 8 <= RECORD_ALIGNED_MAX) {
		record_begin(out, RECORD_SAMPLE, record_misc(sample));
		buffer_add_u64(out, sample_word(&from->plan, sample, PART_ID, 0));
		buffer_add(out, bytes_from(record_bytes(sample), RECORD_HEADER_SIZE));
		record_end(out, start);
	} else {
		struct sample_parts parts;
		uint64_t chain[3];

		sample_split(&from->plan, sample, &parts);
		complete_ids(&parts);
		sample_parts_complete(from, to, &parts, chain);
		if (sample_join(&to->plan, &parts, out))
			return -1;
	}
	patch_shared_parts(translation, from, out->data + start, to->plan.offset, 1);
	if (plan_has(&to->plan, PART_READ))
		patch_reading_ids(translation, from, &to->plan, out->data + start);
	if (translation->tracepoints && plan_has(&to->plan, PART_RAW))
		patch_raw_pids(translation, from,
		               raw_contents(sample_part(&to->plan, out->data + start, PART_RAW)));
	if (translation->address)
		patch_sample_addresses(translation, &to->plan, out->data + start);
	return 0;
}

bool translation_keeps_samples(const struct translation *translation)
{
	FOR_EACH_EVENT(event, translation->from) {
		const struct event *target = target_of(translation, event);

		if (target->index != event->index || target->plan.present != event->plan.present)
			return false;
	}
	return !translation->id && !translation->explicit_ids && !translation->pid &&
	       !translation->address && !translation->time_shift;
}

struct patcher {
	struct layout_visitor visitor;
	struct translation *translation;
	const struct event *event;
};

static void patch_item(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	struct patcher *patcher = (struct patcher *)visitor;
	uint8_t *at = (uint8_t *)bytes.data;

	if (item->kind == ITEM_PID)
		patch_pid(patcher->translation, at);
	else if (item->kind == ITEM_ID && load64(at))
		patch_other_id(patcher->translation, patcher->event, at);
	else if (item->kind == ITEM_ID)
		patch_id(patcher->translation, patcher->event, at);
	else if (item->kind == ITEM_TIME)
		patch_time(patcher->translation, at);
	else if (item->kind == ITEM_ADDRESS)
		patch_address(patcher->translation, at);
}

int translate(struct translation *translation, const uint8_t *record, struct buffer *out)
{
	struct patcher patcher = { .visitor.value = patch_item, .translation = translation };
	size_t start = out->size;
	struct location location;
	const struct sample_plan *plan;
	struct sample_parts parts;

	if (record_type(record) == RECORD_SAMPLE)
		return translate_sample(translation, record, out);
	location = record_locate(translation->from, record);
	patcher.event = location.event ? location.event : translation->from->events;
	buffer_add(out, bytes_at(record, location.body_end));
	record_walk(out->data + start, location.body_end, patcher.event->attr.read_format,
	            &patcher.visitor);
	if (!is_kernel_record(record))
		return 0;

	plan = &target_of(translation, patcher.event)->plan;
	if (align_up(location.body_end, 8) + plan->trailer_size > RECORD_ALIGNED_MAX)
		return fail("a record of type %u is too large to take a longer trailer",
		            record_type(record));
	record_pad(out, start);
	trailer_split(&patcher.event->plan, location.trailer, &parts);
	complete_ids(&parts);
	trailer_join(plan, &parts, out);
	patch_shared_parts(translation, patcher.event, out->data + out->size, plan->from_end, -1);
	record_end(out, start);
	return 0;
}
