#include "query/counter_values.h"

#include "base/memory.h"
#include "format/stat.h"

struct bytes counted_thread(const struct query_state *state)
{
	enum { ENTRIES_AT = 16, ENTRY_SIZE = 24 };
	struct bytes map = buffer_bytes(&state->thread_map);
	size_t index = stat_parse(state->record).key.thread;
	struct bytes entry = bytes_from(map, ENTRIES_AT + index * ENTRY_SIZE);

	if (entry.size < ENTRY_SIZE || index >= load64(map.data + RECORD_HEADER_SIZE) ||
	    load32(entry.data) == NO_PID)
		return bytes_at(NULL, 0);
	return bytes_at(entry.data, ENTRY_SIZE);
}

/* A double would round a large count that needs no scaling. */
__int128 scaled_count(struct count count)
{
	if (!count.running || count.running >= count.enabled)
		return count.value;
	return (__int128)MIN(scaled_value(count) + 0.5, (double)INT64_MAX);
}

void get_reading(struct query_state *state, const struct column *column, struct value *value)
{
	const struct increase *reading = state->reading;
	uint64_t which = column->field->variant;

	if (!reading || (which && record_type(state->record) != RECORD_STAT &&
	                 !(state->event->attr.read_format & which)))
		return;
	value_set_integer(value, column->type,
	                  !which                  ? reading->reading.value
	                  : which == READ_ENABLED ? reading->reading.enabled
	                                          : reading->reading.running);
}

/* False unless the sample reads both. */
static bool find_ipc_counts(const struct query_state *state,
                            uint64_t counts[COUNTS_INSTRUCTIONS + 1])
{
	unsigned found = 0;

	for (size_t i = record_type(state->record) == RECORD_SAMPLE ? state->counters.count : 0;
	     i--;) {
		enum counter_role role =
			counter_role(state->preamble, state->counters.increases[i].event);

		counts[role] = state->counters.increases[i].delta.value;
		found |= 1u << role;
	}
	return (found | 1u << COUNTS_OTHER) == (2u << COUNTS_INSTRUCTIONS) - 1;
}

void get_ipc(struct query_state *state, const struct column *column, struct value *value)
{
	uint64_t counts[COUNTS_INSTRUCTIONS + 1] = { 0 };

	if (record_type(state->record) == RECORD_STAT && state->shows_readings) {
		for (size_t role = 0; role < COUNT_OF(counts); role++)
			counts[role] =
				(uint64_t)MIN(state->round.sums.of[role] + 0.5, (double)INT64_MAX);
	} else if (!find_ipc_counts(state, counts)) {
		return;
	}
	if (column->type == VALUE_INTEGER) {
		value_set_integer(value, VALUE_INTEGER, counts[column->field->variant]);
	} else if (counts[COUNTS_CYCLES]) {
		value->type = VALUE_REAL;
		value->real = (double)counts[COUNTS_INSTRUCTIONS] / (double)counts[COUNTS_CYCLES];
	}
}
