#include "rewrite/merge/copies.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"

uint64_t copy_key(const struct preamble *preamble, const uint8_t *record)
{
	uint64_t key = hash_word(record_type(record) | (uint64_t)record_misc(record) << 32);
	size_t body_end;

	key = hash_word(key ^ record_id(preamble, record));
	key = hash_word(key ^ record_word(preamble, record, PART_TID, 0));
	if (record_type(record) == RECORD_SAMPLE)
		return key;
	body_end = record_type(record) == RECORD_READ ? READ_READINGS_AT
	                                              : record_locate(preamble, record).body_end;
	return key ^ hash_bytes(bytes_from(bytes_at(record, body_end), RECORD_HEADER_SIZE));
}

/* As sample_join() writes a part that the input lacks. */
static bool is_blank(enum sample_part part, struct bytes bytes)
{
	if (part == PART_CPU)
		return bytes.size && load32(bytes.data) == NO_CPU;
	for (size_t at = part == PART_RAW ? 4 : 0; at < bytes.size; at++)
		if (bytes.data[at])
			return false;
	return part != PART_RAW || bytes.size <= 8;
}

static bool parts_agree(enum sample_part part, struct bytes a, struct bytes b)
{
	if (part == PART_READ)
		return a.size == b.size;
	if (!a.data || !b.data || bytes_equal(a, b) || is_blank(part, a) || is_blank(part, b))
		return true;
	switch (part) {
	case PART_PERIOD:
		return load64(a.data) % load64(b.data) == 0 || load64(b.data) % load64(a.data) == 0;
	case PART_CALLCHAIN:
		return bytes_start_with(callchain_words(a), callchain_words(b)) ||
		       bytes_start_with(callchain_words(b), callchain_words(a));
	default:
		return part == PART_STACK;
	}
}

bool are_copies(const struct preamble *preamble, const uint8_t *a, const uint8_t *b,
                bool kernel_moved)
{
	const struct sample_plan *plan;
	struct sample_parts left;
	struct sample_parts right;

	if (bytes_equal(record_bytes(a), record_bytes(b)))
		return true;
	if (record_type(a) != record_type(b) ||
	    record_event(preamble, a) != record_event(preamble, b))
		return false;
	if (record_type(a) != RECORD_SAMPLE)
		return record_size(a) == record_size(b);
	plan = &sample_event(preamble, a)->plan;
	sample_split(plan, a, &left);
	sample_split(plan, b, &right);
	for (size_t i = 0; i < plan->count; i++) {
		enum sample_part part = plan->parts[i];
		bool moved = kernel_moved && record_cpumode(a) == CPUMODE_KERNEL &&
		             (part == PART_IP || part == PART_CALLCHAIN || part == PART_BRANCHES);

		if (!moved && !parts_agree(part, sample_parts_get(&left, part),
		                           sample_parts_get(&right, part)))
			return false;
	}
	return true;
}

/* How many of a sample's bytes say something. */
static size_t detail(const struct sample_plan *plan, const uint8_t *sample)
{
	struct sample_parts parts;
	size_t size = 0;

	sample_split(plan, sample, &parts);
	for (size_t i = 0; i < plan->count; i++) {
		struct bytes part = sample_parts_get(&parts, plan->parts[i]);

		size += is_blank(plan->parts[i], part) ? 0 : part.size;
	}
	return size;
}

static void keep_larger_increases(uint8_t *kept, const uint8_t *other, uint64_t format,
                                  size_t start)
{
	size_t count =
		MIN(readings_count(format, kept + start), readings_count(format, other + start));

	for (size_t i = 0; i < count; i++) {
		size_t at = reading_locate(format, i, start).value;

		store(kept + at, 8, MAX(load64(kept + at), load64(other + at)));
	}
}

uint8_t *unite_copies(const struct preamble *preamble, uint8_t *a, uint8_t *b)
{
	const struct event *event;

	if (bytes_equal(record_bytes(a), record_bytes(b)))
		return a;
	event = record_event(preamble, a);
	if (event && record_type(a) == RECORD_READ)
		keep_larger_increases(a, b, event->attr.read_format, READ_READINGS_AT);
	if (!event || record_type(a) != RECORD_SAMPLE)
		return a;
	/* The copy with the larger period was thinned out, and stands for its neighbours too. */
	if (event_period(event, a) != event_period(event, b))
		return event_period(event, a) < event_period(event, b) ? a : b;
	if (plan_has(&event->plan, PART_READ)) {
		keep_larger_increases(a, b, event->attr.read_format, event->plan.fixed_size);
		keep_larger_increases(b, a, event->attr.read_format, event->plan.fixed_size);
	}
	return detail(&event->plan, a) >= detail(&event->plan, b) ? a : b;
}
