/* The field table: what can be asked of a record by name, in perf-dump and in perf-filter. */
#pragma once

#include "query/state.h"

enum value_type {
	VALUE_ABSENT,
	VALUE_INTEGER,
	VALUE_ADDRESS, /* an integer, shown in hexadecimal */
	VALUE_DATE,    /* an integer: nanoseconds since 1970 */
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_BYTES,
	VALUE_LIST, /* `integer` items */
};

struct value {
	enum value_type type;
	union {
		__int128 integer;
		double real;
		struct bytes text;
	};
	const char *alias; /* a shorter name for a text */
	uint64_t identity; /* unless 0: equal for a field's equal texts, so it can key a cache */
};

static inline bool is_integer_type(enum value_type type)
{
	return type >= VALUE_INTEGER && type <= VALUE_DATE;
}

enum field_traits {
	FIELD_PER_COUNTER = 1 << 0, /* differs among the counters of a group's sample */
	FIELD_READING = 1 << 1,     /* of STAT and READ records too */
	FIELD_IPC = 1 << 2,
	FIELD_IN_FULL_DUMP = 1 << 3,
	FIELD_STARTS_LINE = 1 << 4, /* it is printed in any case, where fields have names */
	FIELD_QUOTED = 1 << 5,      /* a number that JSON has as a string */

	/* In a sample that reads no counters, it follows from nothing but one of these. */
	FIELD_BY_EVENT = 1 << 6,
	FIELD_BY_MODE = 1 << 7,
	FIELD_BY_ID = 1 << 8,

	/* The rows of counter rounds have it, whatever samples have. */
	FIELD_OF_ROUNDS = 1 << 9,
	FIELD_OF_THREAD_MAP = 1 << 10,
};

enum { BATCH_MAX = 128 };

struct batch {
	size_t count;
	const uint8_t *samples[BATCH_MAX];
	const struct event *events[BATCH_MAX];
};

/* A field of each sample in a batch. Where it is absent or negative, it is unsure. */
struct numbers {
	uint64_t values[BATCH_MAX];
	bool unsure[BATCH_MAX];
};

struct column;

struct field {
	const char *name;
	void (*get)(struct query_state *state, const struct column *column, struct value *value);
	enum value_type type; /* VALUE_ABSENT where the recording decides */
	unsigned traits;
	unsigned needs;

	uint64_t sample_bits; /* what a recording must have */
	const char *option;   /* how perf record adds that */

	/* For one that is a plain load. */
	enum sample_part part;
	uint8_t shift;
	uint8_t size;

	void (*gather)(const struct field *field, const struct batch *batch,
	               struct numbers *numbers);
	unsigned variant; /* tells apart the fields that share `get` */

	enum value_type item_type;
	void (*get_item)(struct query_state *state, size_t index, struct value *value);
};

#define RAW_PREFIX "raw."
#define EXACT_TIME_NAME "time_ns"

/* Up to an entry without a name. */
extern const struct field field_table[];

/* A field as a user named it. */
struct column {
	const struct field *field;
	char *name;
	enum value_type type;
	const struct tracepoint_field **raw; /* by event */
	bool indexed;                        /* as in raw.args[0] */
	size_t index;
};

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

static inline __int128 field_load(const struct field *field, const uint8_t *at)
{
	return field->size == 4 ? (__int128)(int32_t)load32(at) : (__int128)load64(at);
}

static inline void column_get(const struct column *column, struct query_state *state,
                              struct value *value)
{
	size_t offset = column_offset(column, state);

	value->type = offset ? column->type : VALUE_ABSENT;
	value->alias = NULL;
	value->identity = 0;
	if (offset)
		value->integer = field_load(column->field, state->record + offset);
	else
		column->field->get(state, column, value);
}

/* Of the field, or of one of its elements. */
enum value_type tracepoint_type(const struct tracepoint_field *field, bool indexed);
void tracepoint_value(const struct query_state *state, const struct tracepoint_field *field,
                      struct value *value);
