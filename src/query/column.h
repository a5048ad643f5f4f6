/* Finds a field by name, checks that a recording can give it, and reads it. */
#pragma once

#include "query/field.h"

struct columns {
	struct column *all;
	size_t count;
};

/* The name may end in an index. */
int column_init(struct column *column, struct bytes name);
void column_free(struct column *column);

/* After each query_describe(). Fails, saying how to record it, if no record can have it. */
int column_bind(struct column *column, const struct query_state *state);

/* Some bits of the eight bytes at an offset in a sample. */
struct sample_word {
	size_t offset;
	uint64_t mask;
};

/*
 * Whether the column follows from one word in those of the event's samples that read no counters.
 * The mask is 0 if it is the same in all of them.
 */
bool column_word(const struct column *column, const struct event *event, struct sample_word *word);

/* Where the sample in hand holds the column as a plain number, or 0. */
static inline size_t column_offset(const struct column *column, const struct query_state *state)
{
	const struct field *field = column->field;
	size_t offset;

	if (!field->size || state->reading || record_type(state->record) != RECORD_SAMPLE)
		return 0;
	offset = state->event->plan.offset[field->part];
	if (field->part == PART_TIME && is_off_cpu_total(load64(state->record + offset)))
		return 0;
	return offset ? offset + field->shift : 0;
}

static inline void column_get(const struct column *column, struct query_state *state,
                              struct value *value)
{
	size_t offset = column_offset(column, state);

	value->type = offset ? column->type : VALUE_ABSENT;
	value->alias = NULL;
	value->is_function = false;
	value->identity = 0;
	if (offset)
		value->integer = field_load(column->field, state->record + offset);
	else
		column->field->get(state, column, value);
}
