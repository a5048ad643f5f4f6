/* The field table: what can be asked of a record by name, in perf-dump and in perf-filter. */
#pragma once

#include "query/state.h"
#include "query/value.h"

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

	FIELD_OF_WHOLE_THREAD = 1 << 11, /* it fits a thread's total count as well as its samples */
};

enum { BATCH_MAX = 128 };

struct batch {
	size_t count;
	const uint8_t *samples[BATCH_MAX];
	const struct event *events[BATCH_MAX];
};

/* A field of each sample in a batch. `unsure` marks those that the slow way must decide. */
struct numbers {
	uint64_t values[BATCH_MAX];
	bool unsure[BATCH_MAX];
};

/* A field as a user named it. */
struct column {
	const struct field *field;
	char *name;
	enum value_type type;
	const struct tracepoint_field **raw; /* by event */
	bool indexed;                        /* as in raw.args[0] */
	size_t index;
};

struct field {
	const char *name;
	/* Leaves `value` absent if the record in hand has none. */
	void (*get)(struct query_state *state, const struct column *column, struct value *value);
	enum value_type type; /* VALUE_ABSENT where the recording decides */
	unsigned traits;
	unsigned needs;

	uint64_t sample_bits; /* what a recording must have */
	const char *option;   /* how perf record adds that */

	/* For a number that samples hold as it is: its part, and its bytes within that. */
	enum sample_part part;
	uint8_t shift;
	uint8_t size;

	/* Gives only the identity of a sample's text, which is quicker; may be NULL. */
	uint64_t (*identify)(struct query_state *state);
	/* Gives the numbers of a whole batch; may be NULL. */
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

static inline __int128 field_load(const struct field *field, const uint8_t *at)
{
	return field->size == 4 ? (__int128)(int32_t)load32(at) : (__int128)load64(at);
}
