#include "rewrite/scrub/public_tracepoints.h"

#include "base/memory.h"

#include <inttypes.h>

/* From the lowest error code up to the highest pid. */
enum { SMALL_MIN = -4095, SMALL_MAX = 1 << 22 };
enum { COMMON_SIZE = 8, RAW_SIZE_MAX = 1024 };

static const char usual_tracepoints[] =
	" sched:sched_switch sched:sched_waking sched:sched_wakeup sched:sched_wakeup_new"
	" sched:sched_migrate_task sched:sched_stat_runtime sched:sched_stat_wait"
	" sched:sched_stat_sleep sched:sched_stat_blocked sched:sched_stat_iowait"
	" sched:sched_process_fork sched:sched_process_exec sched:sched_process_exit"
	" raw_syscalls:sys_enter raw_syscalls:sys_exit ";

static const char usual_fields[] =
	" comm pid prio target_cpu orig_cpu dest_cpu prev_comm prev_pid prev_prio prev_state "
	"next_comm"
	" next_pid next_prio parent_comm parent_pid child_comm child_pid old_pid id ret ";

static const char common_fields[] =
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n";

bool is_listed(const char *words, struct bytes word)
{
	for (const char *at = words; (at = strchr(at, ' ')) && *++at;)
		if (bytes_equal(bytes_at(at, strcspn(at, " ")), word))
			return true;
	return false;
}

static bool is_number(const struct tracepoint_field *field)
{
	return !field->is_array && !field->is_text && !field->is_address && field->size &&
	       field->size <= 8 && powerof2(field->size);
}

/* A thread's name is declared, though it stays empty, since `perf sched` asks for it. */
static bool may_declare(const struct tracepoint_field *field, bool kept)
{
	if (field->is_dynamic || !field->size || field->size > RAW_SIZE_MAX ||
	    field->offset < COMMON_SIZE || field->offset > RAW_SIZE_MAX)
		return false;
	return (is_number(field) || field->is_text) &&
	       (kept || is_listed(usual_fields, bytes_of_string(field->name)));
}

static void declare(const struct tracepoint_field *field, struct buffer *format)
{
	if (field->is_text)
		buffer_printf(format, "\tfield:char %s[%zu];", field->name, field->size);
	else if (field->is_pid)
		buffer_printf(format, "\tfield:pid_t %s;", field->name);
	else
		buffer_printf(format, "\tfield:%c%zu %s;", field->is_signed ? 's' : 'u',
		              8 * field->size, field->name);
	buffer_printf(format, "\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", field->offset, field->size,
	              field->is_signed);
}

static void add_print_format(const struct tracepoint_fields *fields, struct buffer *format)
{
	struct buffer arguments = { 0 };

	buffer_add_string(format, "\nprint fmt: \"");
	for (size_t i = 0; i < fields->count; i++) {
		const struct tracepoint_field *field = &fields->all[i];

		if (!is_number(field))
			continue;
		buffer_printf(format, "%s%s=%s", arguments.size ? " " : "", field->name,
		              field->size == 8 ? "%ld" : "%d");
		buffer_printf(&arguments, ", REC->%s", field->name);
	}
	buffer_printf(format, "%s\"%s\n", arguments.size ? "" : "(no fields)",
	              buffer_string(&arguments));
	buffer_free(&arguments);
}

static void choose_fields(struct public_tracepoint *tracepoint, const struct tracepoint *recorded,
                          bool kept, struct buffer *format)
{
	struct tracepoint_fields *chosen = &tracepoint->fields;
	struct tracepoint_fields all = tracepoint_fields_parse(recorded->format);

	buffer_printf(format, "name: %.*s\nID: %" PRIu64 "\nformat:\n%s", (int)recorded->name.size,
	              (const char *)recorded->name.data, recorded->id, common_fields);
	for (size_t i = 0; i < all.count; i++) {
		struct tracepoint_field *field;

		if (!may_declare(&all.all[i], kept))
			continue;
		field = APPEND(chosen->all, chosen->count);
		*field = all.all[i];
		field->name = copy_string(field->name);
		declare(field, format);
		tracepoint->size = MAX(tracepoint->size, field->offset + field->size);
	}
	add_print_format(chosen, format);
	tracepoint_fields_free(&all);
}

void public_tracepoint_init(struct public_tracepoint *tracepoint, const struct event *event,
                            const struct tracing *recorded, struct stand_ins *stand_ins,
                            struct buffer *out)
{
	const struct tracepoint *found = tracing_find(recorded, event->attr.config);
	struct tracepoint public = { .id = event->attr.config };
	struct buffer format = { 0 };
	struct buffer name = { 0 };

	*tracepoint = (struct public_tracepoint){ .size = COMMON_SIZE,
		                                  .big_endian = recorded->big_endian };
	if (found) {
		bool kept;

		buffer_printf(&name, "%s:", found->system);
		buffer_add(&name, found->name);
		kept = stand_ins_keep(stand_ins, buffer_string(&name));
		if (kept || is_listed(usual_tracepoints, buffer_bytes(&name))) {
			choose_fields(tracepoint, found, kept, &format);
			public.system = found->system;
			public.format = buffer_bytes(&format);
		}
	}
	tracing_add(out, &public, 1);
	buffer_free(&format);
	buffer_free(&name);
}

void public_tracepoint_free(struct public_tracepoint *tracepoint)
{
	tracepoint_fields_free(&tracepoint->fields);
}

static void copy_if_small(const struct tracepoint_field *field, struct bytes raw, bool big_endian,
                          uint8_t *to)
{
	struct cursor cursor = { .rest = tracepoint_field_bytes(field, raw, big_endian),
		                 .big_endian = big_endian };
	uint64_t bits = cursor_number(&cursor, field->size);
	int64_t value =
		field->is_signed ? load_signed((const uint8_t *)&bits, field->size) : (int64_t)bits;

	if (value >= SMALL_MIN && value <= SMALL_MAX)
		store(to + field->offset, field->size, bits);
}

void public_tracepoint_add_raw(const struct public_tracepoint *tracepoint,
                               const struct event *event, struct bytes raw, struct buffer *out)
{
	static const struct tracepoint_field common_pid = { .offset = 4,
		                                            .size = 4,
		                                            .is_signed = true };
	size_t size = align_up(4 + tracepoint->size, 8) - 4;
	uint8_t *made;

	buffer_add_u32(out, size);
	buffer_add_zeros(out, size);
	made = out->data + out->size - size;
	store(made, 2, event->attr.config);
	copy_if_small(&common_pid, raw, tracepoint->big_endian, made);
	for (size_t i = 0; i < tracepoint->fields.count; i++)
		if (is_number(&tracepoint->fields.all[i]))
			copy_if_small(&tracepoint->fields.all[i], raw, tracepoint->big_endian,
			              made);
}
