#include "format/tracing_data.h"

#include "base/memory.h"
#include "format/tracepoint_format.h"

#include <inttypes.h>

static const char magic[] = "\027\010\104tracing";

static void take_system(struct cursor *cursor, const char *system, struct tracing *tracing)
{
	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		struct bytes format = cursor_take(cursor, cursor_u64(cursor));

		if (!format.size)
			continue;
		*APPEND(tracing->tracepoints, tracing->count) = (struct tracepoint){
			.id = format_number_after(format, "\nID: "),
			.system = system,
			.name = format_text_after(format, "name: "),
			.format = format,
		};
	}
}

bool tracing_parse(struct bytes data, struct tracing *tracing)
{
	struct cursor cursor = { .rest = data };
	bool has_command_lines;

	*tracing = (struct tracing){ 0 };
	if (!bytes_equal(cursor_take(&cursor, strlen(magic)), bytes_of_string(magic)))
		return false;
	has_command_lines = strcmp(cursor_c_string(&cursor), "0.6") >= 0;
	tracing->big_endian = cursor_number(&cursor, 1);
	cursor_take(&cursor, 1); /* the size of a long */
	cursor.big_endian = tracing->big_endian;
	cursor_u32(&cursor); /* the page size */
	for (int header_file = 0; header_file < 2; header_file++) {
		cursor_c_string(&cursor);
		cursor_take(&cursor, cursor_u64(&cursor));
	}
	take_system(&cursor, "ftrace", tracing);
	tracing->head = bytes_at(data.data, data.size - cursor.rest.size);
	for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--)
		take_system(&cursor, cursor_c_string(&cursor), tracing);
	tracing->tail = cursor.rest;
	cursor_take(&cursor, cursor_u32(&cursor)); /* kernel symbols */
	cursor_take(&cursor, cursor_u32(&cursor)); /* printk formats */
	if (has_command_lines)
		cursor_take(&cursor, cursor_u64(&cursor));
	tracing->tail.size -= cursor.rest.size;
	tracing->size = data.size - cursor.rest.size;
	return !cursor.overrun;
}

void tracing_free(struct tracing *tracing)
{
	free(tracing->tracepoints);
	*tracing = (struct tracing){ 0 };
}

const struct tracepoint *tracing_find(const struct tracing *tracing, uint64_t id)
{
	for (size_t i = 0; i < tracing->count; i++)
		if (tracing->tracepoints[i].id == id)
			return &tracing->tracepoints[i];
	return NULL;
}

static void add_empty_container(struct buffer *data)
{
	static const char page_header[] =
		"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

	buffer_add_string(data, magic);
	buffer_add(data, BYTES_OF("0.5"));
	buffer_add_number(data, 1, 0); /* little-endian */
	buffer_add_number(data, 1, 8); /* the size of a long */
	buffer_add_u32(data, 4096);
	buffer_add(data, BYTES_OF("header_page"));
	buffer_add_u64(data, strlen(page_header));
	buffer_add_string(data, page_header);
	buffer_add(data, BYTES_OF("header_event"));
	buffer_add_u64(data, 0);
	buffer_add_zeros(data, 16); /* no ftrace events, systems, symbols or printk formats */
}

static void add_stand_in_format(struct buffer *format, const struct tracepoint *tracepoint)
{
	buffer_add_string(format, "name: ");
	buffer_add(format, tracepoint->name);
	if (!tracepoint->name.size)
		buffer_printf(format, "tracepoint_%" PRIu64, tracepoint->id);
	buffer_printf(format,
	              "\nID: %" PRIu64 "\nformat:\n"
	              "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	              "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	              "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	              "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\n"
	              "print fmt: \"(fields unknown)\"\n",
	              tracepoint->id);
}

static void add_number(struct buffer *data, size_t size, uint64_t value, bool big_endian)
{
	buffer_add_number(data, size, value);
	if (big_endian)
		reverse_bytes(data->data + data->size - size, size);
}

/* Each comes as a system of its own; readers do not mind a name that repeats. */
static void add_system(struct buffer *data, const struct tracepoint *tracepoint, bool big_endian)
{
	const char *system = tracepoint->system ? tracepoint->system : "unknown";
	struct buffer format = { 0 };

	buffer_add(&format, tracepoint->format);
	if (!format.size)
		add_stand_in_format(&format, tracepoint);
	buffer_add(data, bytes_at(system, strlen(system) + 1));
	add_number(data, 4, 1, big_endian);
	add_number(data, 8, format.size, big_endian);
	buffer_add(data, buffer_bytes(&format));
	buffer_free(&format);
}

void tracing_add(struct buffer *data, const struct tracepoint *tracepoints, size_t count)
{
	struct buffer grown = { 0 };
	struct tracing old;
	struct cursor systems;
	size_t added = 0;

	if (!data->size)
		add_empty_container(data);
	tracing_parse(buffer_bytes(data), &old);
	systems = (struct cursor){
		.rest = bytes_from(bytes_at(data->data, old.size - old.tail.size), old.head.size),
		.big_endian = old.big_endian,
	};
	for (size_t i = 0; i < count; i++)
		added += !tracing_find(&old, tracepoints[i].id);

	buffer_add(&grown, old.head);
	add_number(&grown, 4, cursor_u32(&systems) + added, old.big_endian);
	buffer_add(&grown, systems.rest);
	for (size_t i = 0; i < count; i++)
		if (!tracing_find(&old, tracepoints[i].id))
			add_system(&grown, &tracepoints[i], old.big_endian);
	buffer_add(&grown, old.tail);

	tracing_free(&old);
	buffer_free(data);
	*data = grown;
}
