#include "query/field.h"

#include "base/memory.h"
#include "format/layout.h"
#include "format/stat.h"
#include "query/counter_values.h"
#include "query/raw_values.h"

static bool is_sample(const struct query_state *state)
{
	return record_type(state->record) == RECORD_SAMPLE;
}

static struct bytes part_of(const struct query_state *state, enum sample_part part)
{
	struct location location;
	size_t from_end;

	if (is_sample(state))
		return sample_part(&state->event->plan, state->record, part);
	location = record_locate(state->preamble, state->record);
	from_end = location.trailer.size ? location.event->plan.from_end[part] : 0;
	return from_end ? bytes_from(location.trailer, location.trailer.size - from_end)
	                : bytes_at(NULL, 0);
}

static void get_plain(struct query_state *state, const struct column *column, struct value *value)
{
	const struct field *field = column->field;
	struct bytes part = part_of(state, field->part);

	if (record_type(state->record) == RECORD_READ && field->part == PART_TID)
		part = bytes_at(state->record + RECORD_HEADER_SIZE, 8);
	if (part.size)
		value_set_integer(value, field->type, field_load(field, part.data + field->shift));
}

static void get_time(struct query_state *state, const struct column *column, struct value *value)
{
	if (state->round.closing)
		value_set_integer(value, column->type, stat_round_time(state->round.closing));
	else
		get_plain(state, column, value);
	if (value->type && is_off_cpu_total((uint64_t)value->integer))
		value->type = VALUE_ABSENT;
}

static void get_tid(struct query_state *state, const struct column *column, struct value *value)
{
	struct bytes entry;

	if (record_type(state->record) != RECORD_STAT) {
		get_plain(state, column, value);
		return;
	}
	entry = counted_thread(state);
	if (entry.data)
		value_set_integer(value, column->type, load32(entry.data));
}

static void get_cpu(struct query_state *state, const struct column *column, struct value *value)
{
	const uint32_t *listed =
		state->reading ? table_find(&state->cpus, BYTES_OF(state->reading->id)) : NULL;

	if (record_type(state->record) == RECORD_STAT)
		value_set_integer(value, VALUE_INTEGER, (int32_t)stat_parse(state->record).key.cpu);
	else
		get_plain(state, column, value);
	/* A counter that was opened on one CPU counts there, wherever it was read. */
	if (listed && !value->type)
		value_set_integer(value, VALUE_INTEGER, (int32_t)*listed);
}

static void get_type(struct query_state *state, const struct column *column, struct value *value)
{
	const char *name = record_type_name(record_type(state->record));

	(void)column;
	value_set_text(value, name ? name : "UNKNOWN", record_type(state->record));
}

static void get_event(struct query_state *state, const struct column *column, struct value *value)
{
	const struct event *event = query_event(state);

	if (event && column->type == VALUE_TEXT)
		value_set_text(value, event->name, event->index + 1);
	else if (event)
		value_set_integer(value, column->type, event->index);
}

static void get_id(struct query_state *state, const struct column *column, struct value *value)
{
	uint64_t id =
		state->reading ? state->reading->id : record_id(state->preamble, state->record);

	if (id)
		value_set_integer(value, column->type, id);
}

static void get_realtime(struct query_state *state, const struct column *column,
                         struct value *value)
{
	uint64_t date;

	if (timeline_date(&state->timeline, record_time(state->preamble, state->record), &date))
		value_set_integer(value, column->type, date);
}

static void get_period(struct query_state *state, const struct column *column, struct value *value)
{
	if (is_sample(state))
		value_set_integer(value, column->type, query_weight(state).count.value);
	else if (state->shows_readings && record_type(state->record) == RECORD_STAT)
		value_set_integer(value, column->type, scaled_count(state->reading->delta));
}

static void get_weight(struct query_state *state, const struct column *column, struct value *value)
{
	struct bytes part = is_sample(state) ? part_of(state, PART_WEIGHT) : bytes_at(NULL, 0);

	if (part.size)
		value_set_integer(
			value, column->type,
			load(part.data, state->event->attr.sample_type & SAMPLE_WEIGHT ? 8 : 4));
}

static void get_mode(struct query_state *state, const struct column *column, struct value *value)
{
	if (is_sample(state))
		value_set_integer(value, column->type,
		                  column->field->variant >> record_cpumode(state->record) & 1);
}

static void get_size(struct query_state *state, const struct column *column, struct value *value)
{
	value_set_integer(value, column->type, record_size(state->record));
}

static void get_part_length(struct query_state *state, const struct column *column,
                            struct value *value)
{
	enum sample_part which = column->field->part;
	struct bytes part = part_of(state, which);

	if (part.size)
		value_set_integer(value, column->type,
		                  which == PART_STACK ? stack_contents(part).size
		                                      : load64(part.data));
}

static void get_ips_item(struct query_state *state, size_t index, struct value *value)
{
	struct cursor words = { .rest = bytes_from(callchain_words(part_of(state, PART_CALLCHAIN)),
		                                   8 * index) };

	value_set_integer(value, VALUE_ADDRESS, cursor_u64(&words));
}

static void get_comm(struct query_state *state, const struct column *column, struct value *value)
{
	const struct thread *thread = NULL;

	(void)column;
	if (is_sample(state))
		thread = query_thread(state);
	else if (record_type(state->record) == RECORD_READ)
		thread = threads_get(&state->machine->threads, body_pid(state->record),
		                     body_tid(state->record));
	if (thread) {
		value_set_text(value, thread->comm, thread->comm_serial);
	} else if (record_type(state->record) == RECORD_STAT) {
		value->text = bytes_before_nul(bytes_from(counted_thread(state), 8));
		value->type = value->text.size ? VALUE_TEXT : VALUE_ABSENT;
	}
}

static void get_dso(struct query_state *state, const struct column *column, struct value *value)
{
	const struct mapped_file *file;

	(void)column;
	if (!is_sample(state))
		return;
	file = query_place(state)->file;
	if (file)
		value_set_measured_text(value, bytes_at(file->path, file->path_length),
		                        file->serial);
	else
		value_set_text(value, unknown_name, UNKNOWN_IDENTITY);
	value->alias = file ? file->short_name : NULL;
}

static void set_function(struct value *value, const struct function *function)
{
	value_set_measured_text(value, bytes_at(function->name, function->length),
	                        function->identity);
	value->is_function = true;
}

static void get_sym(struct query_state *state, const struct column *column, struct value *value)
{
	const struct function *function;

	if (!is_sample(state))
		return;
	function = place_function(state->machine->places, query_place(state));
	if (column->type == VALUE_TEXT)
		set_function(value, function);
	else if (function->name != unknown_name)
		value_set_integer(value, column->type, function->into);
}

static void get_signature(struct query_state *state, const struct column *column,
                          struct value *value)
{
	const struct place *place = is_sample(state) ? query_place(state) : NULL;
	const char *signature =
		place && place->file ? look_up_signature(&state->machine->places->binaries,
	                                                 place->file, place->offset, place->address)
				     : NULL;

	get_sym(state, column, value);
	if (signature)
		value_set_text(value, signature, value->identity);
}

static void get_srcfunc(struct query_state *state, const struct column *column, struct value *value)
{
	const struct sources *sources =
		is_sample(state) ? place_sources(state->machine->places, query_place(state)) : NULL;

	if (sources && sources->inlined_count)
		set_function(value, &sources->all->function);
	else
		get_sym(state, column, value);
}

static void get_srcline(struct query_state *state, const struct column *column, struct value *value)
{
	const struct source_line *location;
	struct place *place;

	(void)column;
	if (!is_sample(state))
		return;
	place = query_place(state);
	location = sources_line(place_sources(state->machine->places, place), place->file);
	value_set_text(value, location ? location->text : unknown_name,
	               location ? location->identity : UNKNOWN_IDENTITY);
	value->alias = location ? location->short_text : NULL;
}

static void get_depth(struct query_state *state, const struct column *column, struct value *value)
{
	if (is_sample(state))
		value_set_integer(value, column->type, query_call_stack(state)->count);
}

/* Getting the list has collected the stack. */
static void get_callchain_item(struct query_state *state, size_t index, struct value *value)
{
	const struct function *function =
		stack_function_at(&state->functions, state->machine->places, index);

	set_function(value, function);
}

static uint64_t identify_comm(struct query_state *state)
{
	return query_thread(state)->comm_serial;
}

static uint64_t identify_dso(struct query_state *state)
{
	const struct mapped_file *file = query_place(state)->file;

	return file ? file->serial : UNKNOWN_IDENTITY;
}

static uint64_t identify_sym(struct query_state *state)
{
	return place_function(state->machine->places, query_place(state))->identity;
}

static void gather_plain(const struct field *field, const struct batch *batch,
                         struct numbers *restrict numbers)
{
	size_t part = field->part;
	size_t shift = 8 * (size_t)field->shift;
	uint64_t mask = field->size == 4 ? UINT32_MAX : UINT64_MAX;
	uint64_t sign = field->size == 4 ? BIT(31) : part == PART_TIME ? BIT(63) : 0;

	for (size_t i = 0; i < BATCH_MAX; i++) {
		size_t offset = batch->events[i]->plan.offset[part];

		numbers->values[i] = load64(batch->samples[i] + offset) >> shift & mask;
		numbers->unsure[i] = !offset | !!(numbers->values[i] & sign);
	}
}

static void gather_mode(const struct field *field, const struct batch *batch,
                        struct numbers *restrict numbers)
{
	memset(numbers->unsure, 0, sizeof(numbers->unsure));
	for (size_t i = 0; i < BATCH_MAX; i++)
		numbers->values[i] = field->variant >> record_cpumode(batch->samples[i]) & 1;
}

static void gather_event(const struct field *field, const struct batch *batch,
                         struct numbers *restrict numbers)
{
	(void)field;
	memset(numbers->unsure, 0, sizeof(numbers->unsure));
	for (size_t i = 0; i < BATCH_MAX; i++)
		numbers->values[i] = batch->events[i]->index;
}

/* clang-format off */
#define DUMPED FIELD_IN_FULL_DUMP
#define PLAIN(which, at, width) .part = PART_##which, .shift = (at), .size = (width), .gather = gather_plain
#define WORD(title, kind, which, how) \
	{ title, get_plain, kind, DUMPED, .sample_bits = SAMPLE_##which, .option = (how), PLAIN(which, 0, 8) }
#define TIME(title, kind) \
	{ title, get_time, VALUE_INTEGER, (kind) | FIELD_OF_ROUNDS, .sample_bits = SAMPLE_TIME, .option = "-T", PLAIN(TIME, 0, 8) }
#define READING(title, which) \
	{ title, get_reading, VALUE_INTEGER, DUMPED | FIELD_PER_COUNTER | FIELD_READING, NEEDS_COUNTERS, .variant = (which) }
#define IPC(title, kind, role) { title, get_ipc, kind, DUMPED | FIELD_IPC, NEEDS_COUNTERS, .variant = (role) }
#define MODES(side) (1u << CPUMODE_##side | 1u << CPUMODE_GUEST_##side)
#define STACKS (NEEDS_MACHINE | NEEDS_FRAMES), SAMPLE_CALLCHAIN, "-g"

const struct field field_table[] = {
	{ "type", get_type, VALUE_TEXT, .traits = FIELD_STARTS_LINE | FIELD_BY_EVENT | FIELD_OF_WHOLE_THREAD },
	{ "event", get_event, VALUE_TEXT, .traits = DUMPED | FIELD_PER_COUNTER | FIELD_BY_EVENT | FIELD_OF_WHOLE_THREAD },
	{ "event_index", get_event, VALUE_INTEGER, FIELD_PER_COUNTER | FIELD_BY_EVENT | FIELD_OF_WHOLE_THREAD, .gather = gather_event },
	{ "pid", get_plain, VALUE_INTEGER, DUMPED | FIELD_OF_WHOLE_THREAD, .sample_bits = SAMPLE_TID, PLAIN(TID, 0, 4) },
	{ "tid", get_tid, VALUE_INTEGER, DUMPED | FIELD_OF_THREAD_MAP | FIELD_OF_WHOLE_THREAD, .sample_bits = SAMPLE_TID, PLAIN(TID, 4, 4) },
	{ "cpu", get_cpu, VALUE_INTEGER, DUMPED | FIELD_OF_ROUNDS, .sample_bits = SAMPLE_CPU, .option = "--sample-cpu", PLAIN(CPU, 0, 4) },
	TIME("time", DUMPED),
	TIME(EXACT_TIME_NAME, FIELD_QUOTED),
	{ "realtime", get_realtime, VALUE_DATE, DUMPED, .sample_bits = SAMPLE_TIME, .option = "-T" },
	{ "period", get_period, VALUE_INTEGER, DUMPED | FIELD_PER_COUNTER, PLAIN(PERIOD, 0, 8) },
	WORD("ip", VALUE_ADDRESS, IP, NULL),
	WORD("addr", VALUE_ADDRESS, ADDR, "-d"),
	{ "id", get_id, VALUE_INTEGER, .traits = DUMPED | FIELD_BY_ID },
	WORD("stream_id", VALUE_INTEGER, STREAM_ID, NULL),
	{ "kernel", get_mode, VALUE_INTEGER, DUMPED | FIELD_BY_MODE, .variant = MODES(KERNEL), .gather = gather_mode },
	{ "user", get_mode, VALUE_INTEGER, FIELD_BY_MODE, .variant = MODES(USER), .gather = gather_mode },
	{ "size", get_size, VALUE_INTEGER, .traits = 0 },
	{ "weight", get_weight, VALUE_INTEGER, DUMPED, .sample_bits = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, .option = "-W" },
	WORD("data_src", VALUE_ADDRESS, DATA_SRC, "-d"),
	WORD("transaction", VALUE_ADDRESS, TRANSACTION, "--transaction"),
	WORD("phys_addr", VALUE_ADDRESS, PHYS_ADDR, "--phys-data"),
	WORD("cgroup", VALUE_INTEGER, CGROUP, "--all-cgroups"),
	WORD("data_page_size", VALUE_INTEGER, DATA_PAGE_SIZE, "--data-page-size"),
	WORD("code_page_size", VALUE_INTEGER, CODE_PAGE_SIZE, "--code-page-size"),
	{ "branches", get_part_length, VALUE_INTEGER, DUMPED, 0, SAMPLE_BRANCH_STACK, "-b", .part = PART_BRANCHES },
	{ "stack_size", get_part_length, VALUE_INTEGER, DUMPED, 0, SAMPLE_STACK_USER, "--call-graph dwarf", .part = PART_STACK },
	READING("val", 0),
	READING("ena", READ_ENABLED),
	READING("run", READ_RUNNING),
	IPC("insn_cnt", VALUE_INTEGER, COUNTS_INSTRUCTIONS),
	IPC("cyc_cnt", VALUE_INTEGER, COUNTS_CYCLES),
	IPC("ipc", VALUE_REAL, COUNTS_OTHER),
	{ "ips", get_part_length, VALUE_LIST, DUMPED, 0, SAMPLE_CALLCHAIN, "-g", .part = PART_CALLCHAIN,
	  .item_type = VALUE_ADDRESS, .get_item = get_ips_item },
	{ "comm", get_comm, VALUE_TEXT, FIELD_OF_THREAD_MAP | FIELD_OF_WHOLE_THREAD, NEEDS_MACHINE, .sample_bits = SAMPLE_TID, .identify = identify_comm },
	{ "dso", get_dso, VALUE_TEXT, 0, NEEDS_MACHINE, .sample_bits = SAMPLE_IP, .identify = identify_dso },
	{ "sym", get_sym, VALUE_TEXT, 0, NEEDS_MACHINE, .sample_bits = SAMPLE_IP, .identify = identify_sym },
	{ "signature", get_signature, VALUE_TEXT, 0, NEEDS_MACHINE, .sample_bits = SAMPLE_IP, .identify = identify_sym },
	{ "symoff", get_sym, VALUE_ADDRESS, 0, NEEDS_MACHINE, .sample_bits = SAMPLE_IP },
	{ "srcfunc", get_srcfunc, VALUE_TEXT, 0, NEEDS_MACHINE, .sample_bits = SAMPLE_IP },
	{ "srcline", get_srcline, VALUE_TEXT, 0, NEEDS_MACHINE | NEEDS_LINES, .sample_bits = SAMPLE_IP },
	{ "callchain", get_depth, VALUE_LIST, 0, STACKS, .item_type = VALUE_TEXT, .get_item = get_callchain_item },
	{ "depth", get_depth, VALUE_INTEGER, 0, STACKS, .size = 0 },
	{ RAW_PREFIX "NAME", get_raw, VALUE_ABSENT, 0, NEEDS_TRACEPOINTS, .sample_bits = SAMPLE_RAW, .option = "-e TRACEPOINT" },
	{ .name = NULL },
};
/* clang-format on */
