#include "query/raw_values.h"

enum value_type tracepoint_type(const struct tracepoint_field *field, bool indexed)
{
	size_t size = indexed ? field->element_size : field->size;

	if (field->is_text && !indexed)
		return VALUE_TEXT;
	if ((!indexed && (field->is_array || field->is_dynamic)) || !size || size > 8)
		return VALUE_BYTES;
	return field->is_address ? VALUE_ADDRESS : VALUE_INTEGER;
}

static struct bytes raw_bytes(const struct query_state *state, const struct tracepoint_field *field)
{
	return tracepoint_field_bytes(
		field, raw_contents(sample_part(&state->event->plan, state->record, PART_RAW)),
		state->tracepoints.big_endian);
}

static void decode_raw(const struct query_state *state, const struct tracepoint_field *field,
                       enum value_type type, struct bytes bytes, struct value *value)
{
	struct cursor cursor = { .rest = bytes, .big_endian = state->tracepoints.big_endian };
	uint64_t number;

	*value = (struct value){ .type = bytes.data ? type : VALUE_ABSENT };
	if (!bytes.data)
		return;
	if (!is_integer_type(value->type) || !bytes.size) {
		value->text = value->type == VALUE_TEXT ? bytes_before_nul(bytes) : bytes;
		return;
	}
	number = cursor_number(&cursor, bytes.size);
	value->integer = field->is_signed && !field->is_address
	                         ? load_signed((const uint8_t *)&number, bytes.size)
	                         : (__int128)number;
}

void tracepoint_value(const struct query_state *state, const struct tracepoint_field *field,
                      struct value *value)
{
	decode_raw(state, field, tracepoint_type(field, false), raw_bytes(state, field), value);
}

void get_raw(struct query_state *state, const struct column *column, struct value *value)
{
	const struct tracepoint_field *field = record_type(state->record) == RECORD_SAMPLE
	                                               ? column->raw[state->event->index]
	                                               : NULL;
	struct bytes array;

	if (field && !column->indexed) {
		tracepoint_value(state, field, value);
	} else if (field) {
		array = bytes_from(raw_bytes(state, field), column->index * field->element_size);
		if (array.size >= field->element_size)
			decode_raw(state, field, tracepoint_type(field, true),
			           bytes_at(array.data, field->element_size), value);
	}
}
