#include "stream/in/validate.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/bodies.h"
#include "format/header.h"
#include "format/layout.h"

#include <inttypes.h>

enum { QUOTE_MAX = 48 };

bool starts_recording(struct bytes bytes)
{
	return bytes_start_with(bytes, bytes_of_string(HEADER_MAGIC)) ||
	       bytes_start_with(bytes, bytes_of_string(HEADER_MAGIC_SWAPPED));
}

bool is_unfinished_mark(struct bytes bytes)
{
	return bytes_equal(bytes, bytes_at(UNFINISHED_MARK, UNFINISHED_MARK_SIZE));
}

int fail_for_garbage(struct bytes bytes)
{
	size_t text = text_prefix_length(bytes);

	if (text >= MIN(bytes.size, 4) || (text > 1 && memchr(bytes.data, '\n', text)))
		return fail(
			"text inside the stream (\"%.*s\"); was stderr sent here too, with 2>&1?",
			(int)MIN(text, QUOTE_MAX), bytes.data);
	return fail("corrupt data: no record starts with the bytes %016" PRIx64,
	            __builtin_bswap64(load(bytes.data, MIN(bytes.size, 8))));
}

/* Samples of one size follow each other, so the next is found without waiting for this load. */
static const uint8_t *skip_alike(const struct preamble *preamble, const uint8_t *at,
                                 const uint8_t *end)
{
	const uint64_t all_but_misc = 0xffff0000ffffffffu;
	uint64_t header = load64(at) & all_but_misc;
	size_t size = record_size(at);
	size_t id_offset = preamble->id_offset;
	uint64_t id = load64(at + id_offset);

	do
		at += size;
	while (size <= (size_t)(end - at) && (load64(at) & all_but_misc) == header &&
	       (!id_offset || load64(at + id_offset) == id));
	return at;
}

size_t measure_sound_samples(const struct preamble *preamble, struct bytes bytes)
{
	const uint8_t *end = bytes.data + bytes.size;
	const uint8_t *at = bytes.data;

	while (end - at >= RECORD_HEADER_SIZE && record_type(at) == RECORD_SAMPLE) {
		size_t size = record_size(at);
		const struct event *event;

		if (size % 8 || size > (size_t)(end - at) || size < preamble->id_offset + 8u)
			break;
		event = sample_event(preamble, at);
		if (!event || !sample_is_whole(&event->plan, at))
			break;
		at = event->plan.fixed_count == event->plan.count ? skip_alike(preamble, at, end)
		                                                  : at + size;
	}
	return (size_t)(at - bytes.data);
}

static const char *name_of(const uint8_t *record)
{
	const char *name = record_type_name(record_type(record));

	return name ? name : "record";
}

static int unknown_id(const uint8_t *record, uint64_t id)
{
	return fail("a %s has the unknown id %" PRIu64 ", which no event lists", name_of(record),
	            id);
}

static int validate_sample(const struct preamble *preamble, uint8_t *sample, bool swap)
{
	const struct event *event = preamble->events;

	if (record_size(sample) < preamble->id_offset + 8u)
		return fail("a SAMPLE is too short to hold its id");
	if (preamble->id_offset) {
		uint64_t id = load64(sample + preamble->id_offset);

		id = swap ? __builtin_bswap64(id) : id;
		event = id_event(preamble, id);
		if (!event)
			return unknown_id(sample, id);
	}
	if (swap)
		swap_sample(&event->plan, sample);
	/* With events that disagree on where the id is, swapping may have changed it. */
	if (sample_event(preamble, sample) != event || !sample_is_whole(&event->plan, sample))
		return fail("a SAMPLE is shorter than its fields say");
	return 0;
}

static int validate_ids(const struct preamble *preamble, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if ((type == RECORD_STAT || type == RECORD_EVENT_UPDATE) && !record_event(preamble, record))
		return unknown_id(record, record_id(preamble, record));
	for (size_t i = 0; type == RECORD_ID_INDEX && i < id_index_count(record); i++)
		if (!id_owner(preamble, id_index_entry(record, i).id))
			return unknown_id(record, id_index_entry(record, i).id);
	return 0;
}

static int validate_body(const struct preamble *preamble, const uint8_t *record)
{
	struct location location = record_locate(preamble, record);

	/* If the event has its id elsewhere than the first, another field has passed for it. */
	if (is_kernel_record(record) &&
	    (!location.event ||
	     plan_id_from_end(&location.event->plan) != plan_id_from_end(&preamble->events->plan)))
		return fail("a %s has no trailer, or an unknown id in it", name_of(record));
	/* Before Linux 3.16 MMAP2 was 8 bytes shorter, so a short name may leave no path at all. */
	if (!record_walk(record, location.body_end,
	                 location.event ? location.event->attr.read_format : 0, NULL) &&
	    !(record_type(record) == RECORD_MMAP2 && location.body_end == MMAP2_PATH_AT))
		return fail("a %s is shorter than its fields say", name_of(record));
	return validate_ids(preamble, record);
}

static void swap_other(const struct preamble *preamble, uint8_t *record)
{
	struct location location = record_locate_in(preamble, record, true);

	swap_body(record, location.body_end, location.event ? location.event->attr.read_format : 0);
	if (location.trailer.size)
		swap_trailer(&location.event->plan, record + location.body_end);
}

static int validate_attr(const uint8_t *record)
{
	size_t room = record_size(record) - RECORD_HEADER_SIZE;

	if (room < ATTR_SIZE_FIRST || attr_record_size(record) < ATTR_SIZE_FIRST ||
	    attr_record_size(record) > room)
		return fail("an ATTR's size does not fit its record");
	return 0;
}

static int validate_has_event(const struct preamble *preamble, const uint8_t *record)
{
	if (is_kernel_record(record) && !preamble->event_count)
		return fail("a %s comes before any event is described", name_of(record));
	return 0;
}

int validate_record(const struct preamble *preamble, const uint8_t *record)
{
	if (validate_has_event(preamble, record))
		return -1;
	if (record_type(record) == RECORD_SAMPLE)
		return validate_sample(preamble, (uint8_t *)record, false);
	if (validate_body(preamble, record))
		return -1;
	return record_type(record) == RECORD_ATTR ? validate_attr(record) : 0;
}

int validate_and_swap(const struct preamble *preamble, uint8_t *record)
{
	swap_record_header(record);
	if (!record_type_name(record_type(record)))
		return fail("cannot change the byte order of the unknown record type %u",
		            record_type(record));
	if (validate_has_event(preamble, record))
		return -1;
	if (record_type(record) == RECORD_SAMPLE)
		return validate_sample(preamble, record, true);
	swap_other(preamble, record);
	return validate_record(preamble, record);
}
