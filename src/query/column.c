#include "query/column.h"

#include "base/memory.h"
#include "query/raw_values.h"

static bool is_named(const struct field *field, struct bytes name)
{
	if (field->needs & NEEDS_TRACEPOINTS)
		return name.size > strlen(RAW_PREFIX) &&
		       bytes_start_with(name, bytes_of_string(RAW_PREFIX));
	return bytes_equal(name, bytes_of_string(field->name));
}

/* Reads the "[N]" that the column's name may end in. */
static int parse_index(struct column *column)
{
	const char *bracket = strchr(column->name, '[');
	char *end;

	if (!bracket)
		return 0;
	if (!(column->field->needs & NEEDS_TRACEPOINTS))
		return fail("'%s': only a tracepoint's array takes an index", column->name);
	column->indexed = true;
	column->index = strtoul(bracket + 1, &end, 10);
	if (end == bracket + 1 || strcmp(end + strspn(end, " "), "]") != 0 ||
	    column->index > RECORD_SIZE_MAX)
		return fail("'%s': an index is a number from 0 to %d, as in raw.args[0]",
		            column->name, RECORD_SIZE_MAX);
	return 0;
}

static struct bytes without_index(struct bytes name)
{
	const uint8_t *bracket = memchr(name.data, '[', name.size);

	return bracket ? bytes_at(name.data, (size_t)(bracket - name.data)) : name;
}

int column_init(struct column *column, struct bytes name)
{
	struct buffer known = { 0 };

	for (const struct field *field = field_table; field->name; field++) {
		if (is_named(field, without_index(name))) {
			*column = (struct column){
				.field = field,
				.name = copy_substring((const char *)name.data, name.size),
				.type = field->type,
			};
			return parse_index(column);
		}
	}
	for (const struct field *field = field_table; field->name; field++)
		buffer_printf(&known, "%s%s", known.size ? ", " : "", field->name);
	error_set("unknown field '%.*s'; the fields are %s", (int)name.size, name.data,
	          buffer_string(&known));
	buffer_free(&known);
	return -1;
}

void column_free(struct column *column)
{
	free(column->name);
	free(column->raw);
}

static int fail_without_raw_field(const struct column *column,
                                  const struct tracepoints *tracepoints)
{
	struct table names = { 0 };
	struct buffer known = { 0 };

	for (size_t event = 0; event < tracepoints->event_count; event++)
		for (size_t i = 0; i < tracepoints->by_event[event].count; i++)
			table_intern(&names,
			             bytes_of_string(tracepoints->by_event[event].all[i].name));
	TABLE_FOR_EACH(void, name, &names)
		buffer_printf(&known, "%s" RAW_PREFIX "%s", known.size ? ", " : "",
		              table_key(name).data);
	error_set("no tracepoint in this recording has the field '%s'; there are: %s", column->name,
	          known.size ? buffer_string(&known) : "none");
	table_clear(&names, NULL);
	buffer_free(&known);
	return -1;
}

static bool has_element(const struct tracepoint_field *field, size_t index)
{
	return field->element_size &&
	       (field->is_dynamic || !field->size || index < field->size / field->element_size);
}

static int fail_without_element(const struct column *column, const struct tracepoint_field *field)
{
	if (!field->element_size)
		return fail("'%s': %s is not an array of a known type", column->name, field->name);
	return fail("'%s': %s has %zu elements, counted from 0", column->name, field->name,
	            field->size / field->element_size);
}

static int bind_raw(struct column *column, const struct tracepoints *tracepoints)
{
	const char *after_prefix = column->name + strlen(RAW_PREFIX);
	char *name = copy_substring(after_prefix, strcspn(after_prefix, "["));
	const struct tracepoint_field *unfit = NULL;

	column->raw = alloc_resize(column->raw, tracepoints->event_count, sizeof(void *));
	column->type = VALUE_ABSENT;
	for (size_t event = 0; event < tracepoints->event_count; event++) {
		const struct tracepoint_field *field = tracepoints_find(tracepoints, event, name);

		if (field && column->indexed && !has_element(field, column->index)) {
			unfit = field;
			field = NULL;
		}
		column->raw[event] = field;
		if (field && !column->type)
			column->type = tracepoint_type(field, column->indexed);
	}
	free(name);
	if (column->type)
		return 0;
	return unfit ? fail_without_element(column, unfit)
	             : fail_without_raw_field(column, tracepoints);
}

static bool any_event_has(const struct preamble *preamble, uint64_t sample_bits, uint64_t read_bits)
{
	FOR_EACH_EVENT(event, preamble)
		if (event->attr.sample_type & sample_bits &&
		    (event->attr.read_format & read_bits) == read_bits)
			return true;
	return false;
}

static bool has_readings(const struct preamble *preamble, uint64_t read_bits)
{
	return any_event_has(preamble, SAMPLE_READ, read_bits) ||
	       preamble_has_flag(preamble, ATTR_INHERIT_STAT) ||
	       any_event_has(preamble, UINT64_MAX, READ_ENABLED) || preamble->facts.stat_config;
}

static bool rounds_have_ipc(const struct preamble *preamble)
{
	bool has[COUNTS_INSTRUCTIONS + 1] = { false };

	FOR_EACH_EVENT(event, preamble)
		has[counter_role(preamble, event)] = true;
	return preamble->facts.stat_config && has[COUNTS_CYCLES] && has[COUNTS_INSTRUCTIONS];
}

static bool readings_have(const struct field *field, const struct query_state *state)
{
	const struct facts *facts = &state->preamble->facts;

	return state->shows_readings &&
	       (field->part == PART_CPU ||
	        (field->traits & FIELD_OF_ROUNDS && facts->stat_config) ||
	        (field->traits & FIELD_OF_THREAD_MAP && facts->stat_config && facts->thread_map));
}

static int fail_without_field(const struct column *column, const struct query_state *state)
{
	const char *option = column->field->option;

	if (preamble_only_counts(state->preamble) && state->shows_readings)
		return fail("this recording has counts and no samples, and counts have no '%s'",
		            column->name);
	if (preamble_only_counts(state->preamble))
		return fail("this recording has no samples to take '%s' from; add the field val, "
		            "period or ipc to list its counts",
		            column->name);
	return option ? fail("the samples in this recording have no '%s'; `perf record %s` adds it",
	                     column->name, option)
	              : fail("the samples in this recording have no '%s'", column->name);
}

int column_bind(struct column *column, const struct query_state *state)
{
	const struct preamble *preamble = state->preamble;
	const struct field *field = column->field;

	if (field->traits & FIELD_IPC && !samples_have_ipc(preamble) &&
	    !(state->shows_readings && rounds_have_ipc(preamble)))
		return fail("this recording cannot give '%s'; one made with `%s` can", column->name,
		            preamble_only_counts(preamble)
		                    ? "perf stat record -e cycles,instructions"
		                    : "perf record -e '{cycles,instructions}:S'");
	if (field->traits & FIELD_READING && !has_readings(preamble, field->variant))
		return fail(
			"this recording has no counter readings with '%s'; `perf stat record` and "
			"`perf record --running-time -e '{A,B}:S'` make them",
			column->name);
	if (field->sample_bits && !readings_have(field, state) &&
	    !any_event_has(preamble, field->sample_bits, 0))
		return fail_without_field(column, state);
	if (field->type == VALUE_DATE && !state->timeline.count)
		return fail("this recording has no clock data for '%s'; perf-synth-clock or `perf "
		            "record -k mono` adds it",
		            column->name);
	return field->needs & NEEDS_TRACEPOINTS ? bind_raw(column, &state->tracepoints) : 0;
}

bool column_word(const struct column *column, const struct event *event, struct sample_word *word)
{
	const struct field *field = column->field;
	size_t offset = field->traits & FIELD_BY_ID ? plan_id_offset(&event->plan)
	                : field->size               ? event->plan.offset[field->part]
	                                            : 0;

	*word = (struct sample_word){ offset, offset ? UINT64_MAX : 0 };
	if (field->traits & FIELD_BY_MODE)
		word->mask = (uint64_t)MISC_CPUMODE << 32;
	if (word->mask || field->traits & (FIELD_BY_EVENT | FIELD_BY_ID))
		return true;
	if (field->size)
		return !plan_has(&event->plan, field->part);
	return field->sample_bits && !field->needs &&
	       !(event->attr.sample_type & field->sample_bits);
}
