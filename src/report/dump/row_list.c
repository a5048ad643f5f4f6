#include "report/dump/row_list.h"

#include "format/layout.h"
#include "report/dump/round_rows.h"
#include "report/dump/sample_lines.h"

struct row_list {
	struct report report;
	struct printer printer;
	struct sample_lines lines;
	struct round_rows rounds;
	struct columns columns;
	unsigned traits; /* of all the columns together */
};

static unsigned traits_of(const struct columns *columns)
{
	unsigned traits = 0;

	for (size_t i = 0; i < columns->count; i++)
		traits |= columns->all[i].field->traits;
	return traits;
}

static unsigned split_of(const struct columns *columns)
{
	unsigned split = 0;

	for (size_t i = 0; i < columns->count; i++) {
		const struct field *field = columns->all[i].field;

		split |= field->traits & FIELD_PER_COUNTER ? SPLIT_BY_COUNTER : 0;
		split |= field->traits & FIELD_OF_THREAD_MAP ? SPLIT_BY_THREAD : 0;
		split |= field->part == PART_CPU ? SPLIT_BY_CPU : 0;
	}
	return split;
}

/* Whether the rows are counter readings, since a column is one that samples cannot give. */
static bool lists_readings(const struct row_list *list, const struct preamble *preamble)
{
	bool has_period = false;

	for (size_t i = 0; i < list->columns.count; i++)
		has_period |= list->columns.all[i].field->part == PART_PERIOD;
	return list->traits & FIELD_READING || (has_period && preamble_only_counts(preamble)) ||
	       (list->traits & FIELD_IPC && !samples_have_ipc(preamble));
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	const struct row_list *list = (const struct row_list *)stage;
	unsigned all = list->report.state.needs;

	if (lists_readings(list, preamble) ||
	    (list->traits & FIELD_PER_COUNTER && preamble_samples(preamble, SAMPLE_READ)))
		all |= NEEDS_COUNTERS;
	for (size_t i = 0; i < list->columns.count; i++)
		all |= list->columns.all[i].field->needs;
	return all & NEEDS_MACHINE ? all | NEEDS_FULL_ORDER : all;
}

static void print_header(struct row_list *list)
{
	for (size_t i = 0; i < list->columns.count; i++)
		buffer_printf(list->printer.out, "%s,", list->columns.all[i].name);
	print_line_end(&list->printer);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct row_list *list = (struct row_list *)stage;
	struct query_state *state = &list->report.state;

	sample_lines_reset(&list->lines, stage->in->event_count);
	printer_forget(&list->printer);
	state->shows_readings = lists_readings(list, stage->in);
	state->needs = needs(stage, stage->in);
	if (query_describe(state, stage->in, stage->machine))
		return -1;
	for (size_t i = 0; i < list->columns.count; i++)
		if (column_bind(&list->columns.all[i], state))
			return -1;
	if (!before && list->printer.notation == NOTATION_CSV)
		print_header(list);
	return 0;
}

static int print_row(void *context)
{
	struct row_list *list = context;
	struct query_state *state = &list->report.state;
	struct buffer *out = list->printer.out;
	size_t start = out->size;

	if (state->reading) {
		print_line_start(&list->printer, record_type_name(record_type(state->record)));
		for (size_t i = 0; i < list->columns.count; i++)
			print_field(&list->printer, &list->columns.all[i], state);
	} else {
		print_line_start(&list->printer, "SAMPLE");
		sample_lines_print(&list->lines, state);
	}
	/* Readers of CSV take an empty line for no row. */
	if (list->printer.notation == NOTATION_CSV && out->size == start + 1) {
		out->size = start;
		buffer_add_string(out, "\"\",");
	}
	print_line_end(&list->printer);
	return output_spill(list->report.output);
}

/* Like perf, a group's sample is one for each counter that has moved. */
static int print_rows(struct row_list *list)
{
	struct query_state *state = &list->report.state;

	if (!state->reading || !(list->traits & FIELD_PER_COUNTER) || list->traits & FIELD_IPC)
		return print_row(list);
	for (size_t i = 0; i < state->counters.count; i++) {
		state->reading = &state->counters.increases[i];
		if ((list->traits & FIELD_READING || query_weight(state).is_sample) &&
		    print_row(list))
			return -1;
	}
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct row_list *list = (struct row_list *)stage;
	struct query_state *state = &list->report.state;

	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(state, sample);
		if ((!state->shows_readings || (state->reading && list->traits & FIELD_READING)) &&
		    print_rows(list))
			return -1;
	}
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct row_list *list = (struct row_list *)stage;

	if (list->report.state.shows_readings &&
	    (record_type(record) == RECORD_STAT || record_type(record) == RECORD_STAT_ROUND))
		return round_rows_take(&list->rounds, record);
	query_take_record(&list->report.state, record);
	return list->traits & FIELD_READING && list->report.state.counters.count ? print_rows(list)
	                                                                         : 0;
}

static int finish(struct stage *stage)
{
	return round_rows_finish(&((struct row_list *)stage)->rounds);
}

static void release(struct stage *stage)
{
	struct row_list *list = (struct row_list *)stage;

	query_state_free(&list->report.state);
	sample_lines_free(&list->lines);
	round_rows_free(&list->rounds);
	printer_free(&list->printer);
}

struct stage *row_list_new(const struct columns *columns, enum notation notation, bool sorted,
                           struct symbol_options options, struct output *output)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.flush = report_flush,
		.finish = finish,
		.release = release,
	};
	struct row_list *list = report_new(&ops, sizeof(*list), output);

	list->columns = *columns;
	list->report.state.needs = sorted ? NEEDS_FULL_ORDER : 0;
	list->traits = traits_of(columns);
	list->report.state.symbol_options = options;
	list->rounds = (struct round_rows){ .state = &list->report.state,
		                            .split = split_of(columns),
		                            .print = print_row,
		                            .context = list };
	list->printer = (struct printer){ .out = &output->pending, .notation = notation };
	list->lines = (struct sample_lines){ .printer = &list->printer, .columns = &list->columns };
	return &list->report.stage;
}
