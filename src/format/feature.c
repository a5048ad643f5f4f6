#include "format/feature.h"

const uint8_t *feature_record_build(struct buffer *out, uint64_t id, struct bytes body)
{
	size_t start = record_begin(out, RECORD_FEATURE, 0);

	buffer_add_u64(out, id);
	buffer_add(out, body);
	store(out->data + start + 6, 2, out->size - start);
	return out->data + start;
}

struct bytes feature_take_string(struct cursor *cursor)
{
	return bytes_before_nul(cursor_take(cursor, cursor_u32(cursor)));
}

void feature_add_string(struct buffer *body, const char *text)
{
	size_t size = align_up(strlen(text) + 1, 64);

	buffer_add_u32(body, size);
	buffer_add_string(body, text);
	buffer_add_zeros(body, size - strlen(text));
}

struct bytes pmu_name(struct bytes pmu_mappings, uint32_t type)
{
	struct cursor cursor = { .rest = pmu_mappings };

	for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--) {
		uint32_t listed = cursor_u32(&cursor);
		struct bytes name = feature_take_string(&cursor);

		if (listed == type)
			return name;
	}
	return bytes_of_string("");
}

bool clock_data_parse(struct bytes body, struct clock_data *clock)
{
	if (body.size < sizeof(*clock) || load32(body.data) != 1)
		return false;
	memcpy(clock, body.data, sizeof(*clock));
	return true;
}

struct event_desc_cursor event_desc_open(struct bytes body)
{
	struct event_desc_cursor reader = { .cursor.rest = body };

	reader.left = cursor_u32(&reader.cursor);
	reader.attr_size = cursor_u32(&reader.cursor);
	return reader;
}

bool event_desc_next(struct event_desc_cursor *reader, struct event_desc_entry *entry)
{
	uint64_t id_count;

	if (!reader->left)
		return false;
	reader->left--;
	entry->attr = cursor_take(&reader->cursor, reader->attr_size);
	id_count = cursor_u32(&reader->cursor);
	entry->name = feature_take_string(&reader->cursor);
	entry->ids = cursor_take(&reader->cursor, 8 * id_count);
	return !reader->cursor.overrun;
}
