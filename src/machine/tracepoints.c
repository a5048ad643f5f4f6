#include "machine/tracepoints.h"

#include "base/memory.h"
#include "format/tracing.h"

#include <event-parse.h>

static void copy_fields(struct tracepoint_fields *to, const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		if (!field->name || field->offset < 0 || field->size < 0)
			continue;
		*APPEND(to->all, to->count) = (struct tracepoint_field){
			.name = copy_string(field->name),
			.offset = (size_t)field->offset,
			.size = (size_t)field->size,
			.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
			.is_address = field->flags & TEP_FIELD_IS_POINTER,
			.is_text = field->flags & TEP_FIELD_IS_STRING,
			.is_array = field->flags & TEP_FIELD_IS_ARRAY,
			.is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
			.is_relative = field->flags & TEP_FIELD_IS_RELATIVE,
		};
	}
}

static void parse_format(struct tracepoint_fields *fields, const struct tracing *tracing,
                         const struct tracepoint *tracepoint)
{
	static const char print_format[] = "print fmt:";
	struct bytes format = tracepoint->format;
	const uint8_t *cut = memmem(format.data, format.size, print_format, strlen(print_format));
	/* The print format is a small program, of no use here, and best left unparsed. */
	char *text = format_string("%.*s%s \"\"\n",
	                           (int)(cut ? (size_t)(cut - format.data) : format.size),
	                           format.data, print_format);
	struct tep_handle *parser = tep_alloc();
	struct tep_event *event = NULL;

	if (!parser)
		out_of_memory();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(parser, tracing->long_size);
	if (!tep_parse_format(parser, &event, text, strlen(text), tracepoint->system) && event) {
		copy_fields(fields, event->format.common_fields);
		copy_fields(fields, event->format.fields);
	}
	tep_free(parser);
	free(text);
}

void tracepoints_load(struct tracepoints *tracepoints, const struct preamble *preamble)
{
	struct tracing tracing;

	tracepoints_free(tracepoints);
	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	tracepoints->by_event = alloc_zeroed(preamble->event_count, sizeof(*tracepoints->by_event));
	tracepoints->event_count = preamble->event_count;
	tracepoints->big_endian = tracing.big_endian;
	FOR_EACH_EVENT(event, preamble) {
		const struct tracepoint *tracepoint = tracing_find(&tracing, event->attr.config);

		if (event->attr.type == PMU_TRACEPOINT && tracepoint &&
		    plan_has(&event->plan, PART_RAW))
			parse_format(&tracepoints->by_event[event->index], &tracing, tracepoint);
	}
	tracing_free(&tracing);
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	for (size_t event = 0; event < tracepoints->event_count; event++) {
		for (size_t i = 0; i < tracepoints->by_event[event].count; i++)
			free(tracepoints->by_event[event].all[i].name);
		free(tracepoints->by_event[event].all);
	}
	free(tracepoints->by_event);
	*tracepoints = (struct tracepoints){ 0 };
}

const struct tracepoint_field *tracepoints_find(const struct tracepoints *tracepoints, size_t event,
                                                const char *name)
{
	const struct tracepoint_fields *fields = &tracepoints->by_event[event];

	for (size_t i = 0; i < fields->count; i++)
		if (!strcmp(fields->all[i].name, name))
			return &fields->all[i];
	return NULL;
}

struct bytes tracepoint_field_bytes(const struct tracepoints *tracepoints,
                                    const struct tracepoint_field *field, struct bytes raw)
{
	struct cursor cursor = { .rest = raw, .big_endian = tracepoints->big_endian };
	size_t offset = field->offset;
	size_t size = field->size ? field->size : bytes_from(raw, offset).size;

	if (field->is_dynamic) {
		uint32_t location;

		cursor_take(&cursor, offset);
		location = cursor_u32(&cursor);
		offset = (location & 0xffff) + (field->is_relative ? offset + field->size : 0);
		size = location >> 16;
	}
	if (cursor.overrun || offset + size > raw.size || !raw.size)
		return bytes_at(NULL, 0);
	return bytes_at(raw.data + offset, size);
}
