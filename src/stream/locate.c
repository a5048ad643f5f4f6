#include "stream/locate.h"

#include "base/memory.h"
#include "format/bodies.h"

enum { TRAILER_SIZE_MAX = 48 };

const struct event *sparse_id_owner(const struct preamble *preamble, uint64_t id)
{
	const struct id_owner *sorted = preamble->ids.sorted;
	size_t low = count_up_to(sorted, preamble->ids.sorted_count, sizeof(*sorted), id);

	return low && sorted[low - 1].id == id ? &preamble->events[sorted[low - 1].event] : NULL;
}

/* Takes the trailer to stop at `end`. The first event says where in it the id is. */
static inline const struct event *trailer_event(const struct preamble *preamble,
                                                const uint8_t *record, size_t end, bool big_endian)
{
	const struct event *event = preamble->events;
	size_t id_from_end = plan_id_from_end(&event->plan);

	if (id_from_end && end >= RECORD_HEADER_SIZE + id_from_end) {
		uint64_t id = load64(record + end - id_from_end);

		event = id_event(preamble, big_endian ? __builtin_bswap64(id) : id);
	}
	return event && end >= RECORD_HEADER_SIZE + (size_t)event->plan.trailer_size ? event : NULL;
}

static inline struct location locate_from(const struct preamble *preamble, const uint8_t *record,
                                          size_t end, bool big_endian)
{
	const struct event *event = trailer_event(preamble, record, end, big_endian);
	size_t size = event ? event->plan.trailer_size : 0;

	if (!event)
		return (struct location){ .body_end = record_size(record) };
	return (struct location){ event, end - size, bytes_at(record + end - size, size) };
}

/* Of the records that perf writes, two belong to an event. */
static const uint8_t *tool_record_id(const uint8_t *record)
{
	size_t at = record_type(record) == RECORD_STAT           ? 8
	            : record_type(record) == RECORD_EVENT_UPDATE ? 16
	                                                         : 0;

	return at && at + 8 <= record_size(record) ? record + at : NULL;
}

static struct location locate_tool_record(const struct preamble *preamble, const uint8_t *record)
{
	const uint8_t *id = tool_record_id(record);

	return (struct location){ .event = id ? id_event(preamble, load64(id)) : NULL,
		                  .body_end = record_size(record) };
}

struct location record_locate_in(const struct preamble *preamble, const uint8_t *record,
                                 bool big_endian)
{
	size_t size = record_size(record);
	size_t body_end = !big_endian && may_have_slack(record) ? exact_body_end(record) : 0;
	struct location location;

	if (!preamble->event_count)
		return (struct location){ .body_end = size };
	if (!is_kernel_record(record))
		return locate_tool_record(preamble, record);
	location = locate_from(preamble, record, size, big_endian);
	if (!body_end || (location.event && location.body_end <= body_end))
		return location;

	/* Some kernels leave slack after the trailer. */
	for (size_t end = body_end; end < size && end <= body_end + TRAILER_SIZE_MAX; end += 8) {
		struct location tried = locate_from(preamble, record, end, false);

		if (tried.event && tried.body_end == body_end)
			return tried;
	}
	return location;
}

const struct event *record_event(const struct preamble *preamble, const uint8_t *record)
{
	if (record_type(record) == RECORD_SAMPLE)
		return sample_event(preamble, record);
	return record_locate(preamble, record).event;
}

uint64_t trailer_word(const struct preamble *preamble, const uint8_t *record, enum sample_part part,
                      uint64_t if_absent)
{
	size_t end = record_size(record);
	const struct event *event;

	if (!is_kernel_record(record) || !preamble->event_count)
		return if_absent;
	/* Streams of context switches come here several times a record, so the usual case is
	 * direct. */
	if (may_have_slack(record)) {
		struct location location = record_locate(preamble, record);

		event = location.event;
		end = location.body_end + location.trailer.size;
	} else {
		event = trailer_event(preamble, record, end, false);
	}
	return event && event->plan.from_end[part]
	               ? load64(record + end - event->plan.from_end[part])
	               : if_absent;
}

uint64_t record_id(const struct preamble *preamble, const uint8_t *record)
{
	uint64_t id = record_word(preamble, record, PART_IDENTIFIER, 0);

	if (tool_record_id(record))
		return load64(tool_record_id(record));
	return id ? id : record_word(preamble, record, PART_ID, 0);
}

int record_replace_text(const struct preamble *preamble, const uint8_t *record, size_t text_at,
                        const char *text, struct buffer *out)
{
	struct bytes trailer = record_locate(preamble, record).trailer;
	size_t start = out->size;

	if (text_at + strlen(text) + 16 + trailer.size > RECORD_ALIGNED_MAX)
		return fail("a name of %zu bytes does not fit in a record", strlen(text));
	buffer_add(out, bytes_at(record, text_at));
	if (record_type(record) == RECORD_BUILD_ID)
		build_id_end(out, start, bytes_of_string(text));
	else
		record_add_string(out, start, text);
	buffer_add(out, trailer);
	record_end(out, start);
	return 0;
}
