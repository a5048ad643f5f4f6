/* A record's body is printed from the layout table, and the rest from the field table. */
#include "report/dump/record_list.h"

#include "base/memory.h"
#include "format/layout.h"
#include "query/ipc.h"
#include "query/raw_values.h"
#include "report/dump/sample_lines.h"
#include "stream/out/preamble_records.h"

enum { BODY_NAMES_MAX = 16 };

struct record_list {
	struct report report;
	struct layout_visitor visitor;
	struct printer printer;
	struct sample_lines lines;
	/* The fields that this recording can have. */
	struct columns plain;
	struct columns with_readings;
	struct columns per_counter;
	size_t attrs_seen;
	struct ipc_sums round;

	/* While a body is walked. */
	const char *names[BODY_NAMES_MAX];
	size_t name_count;
	size_t depth;
	bool hidden;
};

static struct record_list *list_of(struct layout_visitor *visitor)
{
	return (struct record_list *)((char *)visitor - offsetof(struct record_list, visitor));
}

static void remember_name(struct record_list *list, const char *name)
{
	if (!list->depth && list->name_count < BODY_NAMES_MAX)
		list->names[list->name_count++] = name;
}

static void print_item(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	struct record_list *list = list_of(visitor);
	struct printer *printer = &list->printer;
	struct value value = { .type = VALUE_BYTES, .text = bytes };

	if (!item->name || list->hidden)
		return;
	remember_name(list, item->name);
	if (item_is_text(item)) {
		print_text(printer, item->name, bytes_before_nul(bytes));
	} else if (item->kind == ITEM_SIGNED || item->kind == ITEM_PID) {
		print_number(
			printer, item->name, VALUE_INTEGER,
			load_signed(bytes.data, MIN(bytes.size, item->kind == ITEM_PID ? 4 : 8)));
	} else if (item->kind == ITEM_BYTES || item->kind == ITEM_REAL) {
		if (item->kind == ITEM_REAL) {
			value.type = VALUE_REAL;
			memcpy(&value.real, bytes.data, sizeof(value.real));
		}
		print_name(printer, item->name);
		print_value(printer, NULL, &value);
	} else {
		bool hexadecimal = item->kind == ITEM_HEX || item->kind == ITEM_ADDRESS ||
		                   item->kind == ITEM_MASK_WORD;

		print_number(printer, item->name, hexadecimal ? VALUE_ADDRESS : VALUE_INTEGER,
		             load(bytes.data, bytes.size));
	}
}

static void print_list(struct layout_visitor *visitor, const struct item *item, bool opening)
{
	struct record_list *list = list_of(visitor);

	list->depth += opening ? 1 : (size_t)-1;
	if (!item->name) {
		list->hidden = opening;
	} else if (opening) {
		print_name(&list->printer, item->name);
		print_open(&list->printer, '[');
	} else {
		print_close(&list->printer, ']');
	}
}

static void print_element(struct layout_visitor *visitor, const struct item *item, bool opening)
{
	struct record_list *list = list_of(visitor);
	const struct item *member = item->inner;

	while (member->kind && !member->name)
		member++;
	if (list->hidden || !member->name || !*member->name)
		return;
	if (opening) {
		print_name(&list->printer, "");
		print_open(&list->printer, '{');
	} else {
		print_close(&list->printer, '}');
	}
}

static bool body_had(const struct record_list *list, const char *name)
{
	for (size_t i = 0; i < list->name_count; i++)
		if (!strcmp(list->names[i], name))
			return true;
	return false;
}

static void print_fields(struct record_list *list, const struct columns *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		if (!body_had(list, columns->all[i].name))
			print_field(&list->printer, &columns->all[i], &list->report.state);
}

static void print_group(struct record_list *list)
{
	struct query_state *state = &list->report.state;

	list->name_count = 0;
	print_name(&list->printer, "counters");
	print_open(&list->printer, '[');
	for (size_t i = 0; i < state->counters.count; i++) {
		state->reading = &state->counters.increases[i];
		print_name(&list->printer, "");
		print_open(&list->printer, '{');
		print_fields(list, &list->per_counter);
		print_close(&list->printer, '}');
	}
	print_close(&list->printer, ']');
}

static void print_tracepoint(struct record_list *list)
{
	const struct query_state *state = &list->report.state;
	const struct tracepoint_fields *fields = &state->tracepoints.by_event[state->event->index];
	struct buffer *name = &list->report.stage.made;

	for (size_t i = 0; i < fields->count; i++) {
		struct value value;

		tracepoint_value(state, &fields->all[i], &value);
		buffer_set(name, bytes_of_string(RAW_PREFIX));
		buffer_add_string(name, fields->all[i].name);
		print_name(&list->printer, buffer_string(name));
		print_value(&list->printer, NULL, &value);
	}
}

static void print_fields_and_readings(struct record_list *list)
{
	print_fields(list, list->report.state.reading ? &list->with_readings : &list->plain);
	if (list->report.state.counters.count > 1)
		print_group(list);
	list->name_count = 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct record_list *list = (struct record_list *)stage;
	struct query_state *state = &list->report.state;

	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(state, sample);
		print_line_start(&list->printer, "SAMPLE");
		if (state->reading)
			print_fields_and_readings(list);
		else
			sample_lines_print(&list->lines, state);
		if (plan_has(&state->event->plan, PART_RAW))
			print_tracepoint(list);
		print_line_end(&list->printer);
		if (output_spill(list->report.output))
			return -1;
	}
	return 0;
}

static void print_attr(struct record_list *list, const uint8_t *record)
{
	const struct event *event = &list->report.stage.in->events[list->attrs_seen++];

	print_text(&list->printer, "event", bytes_of_string(event->name));
	attr_walk(bytes_at(record + RECORD_HEADER_SIZE, attr_record_size(record)), &list->visitor);
	print_name(&list->printer, "ids");
	print_open(&list->printer, '[');
	for (size_t at = 0; at < event->ids.size; at += 8)
		print_number(&list->printer, "", VALUE_INTEGER, load64(event->ids.data + at));
	print_close(&list->printer, ']');
}

static void print_feature(struct record_list *list, const uint8_t *record)
{
	uint64_t id = feature_record_id(record);
	struct bytes body = feature_record_body(record);

	print_text(&list->printer, "name",
	           bytes_of_string(!body.size         ? "END"
	                           : feature_name(id) ? feature_name(id)
	                                              : "UNKNOWN"));
	if (feature_has_layout(id))
		feature_walk(id, body, &list->visitor);
	else
		print_number(&list->printer, "size", VALUE_INTEGER, body.size);
}

static void print_round_ipc(struct record_list *list)
{
	struct value ipc = { .type = VALUE_REAL };

	if (ipc_sums_ratio(&list->round, &ipc.real)) {
		print_number(&list->printer, "insn_cnt", VALUE_INTEGER,
		             (__int128)list->round.of[COUNTS_INSTRUCTIONS]);
		print_number(&list->printer, "cyc_cnt", VALUE_INTEGER,
		             (__int128)list->round.of[COUNTS_CYCLES]);
		print_name(&list->printer, "ipc");
		print_value(&list->printer, NULL, &ipc);
	}
	list->round = (struct ipc_sums){ 0 };
}

static void choose_fields(struct record_list *list, const struct preamble *preamble)
{
	uint64_t sample_bits = 0;

	FOR_EACH_EVENT(event, preamble)
		sample_bits |= event->attr.sample_type;
	list->plain.count = list->with_readings.count = list->per_counter.count = 0;
	for (const struct field *field = field_table; field->name; field++) {
		struct column column = { .field = field,
			                 .name = (char *)field->name,
			                 .type = field->type };

		if (!(field->traits & FIELD_IN_FULL_DUMP) ||
		    (field->type == VALUE_DATE && !list->report.state.timeline.count))
			continue;
		*APPEND(list->with_readings.all, list->with_readings.count) = column;
		if (field->traits & FIELD_PER_COUNTER)
			*APPEND(list->per_counter.all, list->per_counter.count) = column;
		if (!(field->needs & NEEDS_COUNTERS) &&
		    (!field->sample_bits || field->sample_bits & sample_bits))
			*APPEND(list->plain.all, list->plain.count) = column;
	}
	sample_lines_reset(&list->lines, preamble->event_count);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct record_list *list = (struct record_list *)stage;
	struct query_state *state = &list->report.state;
	uint32_t type = record_type(record);
	const char *name = record_type_name(type);

	query_take_record(state, record);
	if (is_clock_data(record))
		choose_fields(list, stage->in);
	print_line_start(&list->printer, name ? name : "UNKNOWN");
	if (query_event(state)) {
		print_text(&list->printer, "event", bytes_of_string(query_event(state)->name));
		remember_name(list, "event");
	}
	record_walk(record, record_locate(stage->in, record).body_end,
	            state->event ? state->event->attr.read_format : 0, &list->visitor);
	if (type == RECORD_ATTR) {
		print_attr(list, record);
	} else if (type == RECORD_FEATURE) {
		print_feature(list, record);
	} else if (type == RECORD_STAT) {
		ipc_sums_add(&list->round, stage->in, state->event, state->reading->delta);
	} else if (type == RECORD_STAT_ROUND) {
		print_round_ipc(list);
	} else if (!name) {
		print_number(&list->printer, "number", VALUE_INTEGER, type);
		print_number(&list->printer, "size", VALUE_INTEGER, record_size(record));
	}
	if (record_misc(record))
		print_number(&list->printer, "misc", VALUE_ADDRESS, record_misc(record));
	print_fields_and_readings(list);
	print_line_end(&list->printer);
	return output_spill(list->report.output);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct record_list *list = (struct record_list *)stage;

	if (query_describe(&list->report.state, stage->in, stage->machine))
		return -1;
	choose_fields(list, stage->in);
	printer_forget(&list->printer);
	return preamble_list(stage->in, before, stage);
}

static void release(struct stage *stage)
{
	struct record_list *list = (struct record_list *)stage;

	query_state_free(&list->report.state);
	sample_lines_free(&list->lines);
	printer_free(&list->printer);
	free(list->plain.all);
	free(list->with_readings.all);
	free(list->per_counter.all);
}

struct stage *record_list_new(enum notation notation, bool sorted, struct output *output)
{
	static const struct stage_ops ops = {
		.needs = report_needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.flush = report_flush,
		.release = release,
	};
	struct record_list *list = report_new(&ops, sizeof(*list), output);

	list->report.state.needs =
		NEEDS_COUNTERS | NEEDS_TRACEPOINTS | (sorted ? NEEDS_FULL_ORDER : 0);
	list->printer = (struct printer){ .out = &output->pending,
		                          .notation = notation,
		                          .times_twice = notation == NOTATION_JSON };
	list->lines = (struct sample_lines){ .printer = &list->printer, .columns = &list->plain };
	list->visitor = (struct layout_visitor){ print_item, print_list, print_element };
	return &list->report.stage;
}
