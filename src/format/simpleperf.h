/* What simpleperf, Android's recorder, adds to the format. */
#pragma once

#include "base/table.h"
#include "format/feature.h"

enum simpleperf_record_type {
	SIMPLEPERF_KERNEL_SYMBOL = 32769, /* the text of /proc/kallsyms */
	SIMPLEPERF_DSO,                   /* a binary, in files from before 2017 */
	SIMPLEPERF_SYMBOL,                /* one of its symbols */
	SIMPLEPERF_SPLIT,                 /* a piece of a record that is over 64 KB */
	SIMPLEPERF_SPLIT_END,
	SIMPLEPERF_EVENT_ID, /* more ids for the events, after a CPU came online */
	SIMPLEPERF_CALLCHAIN,
	SIMPLEPERF_UNWINDING_RESULT,
	SIMPLEPERF_TRACING_DATA,
	SIMPLEPERF_DEBUG,
	SIMPLEPERF_TYPE_LIMIT = SIMPLEPERF_KERNEL_SYMBOL + 32 /* with room for later ones */
};

static inline bool is_simpleperf_type(uint32_t type)
{
	return type >= SIMPLEPERF_KERNEL_SYMBOL && type < SIMPLEPERF_TYPE_LIMIT;
}

/* These records have no misc bits. The upper half of a 32-bit size stands there. */
static inline size_t simpleperf_record_size(const uint8_t *record)
{
	return (size_t)record_misc(record) << 16 | record_size(record);
}

/* NULL for a type that we do not know. */
const char *simpleperf_type_name(uint32_t type);

/* The bytes that a KERNEL_SYMBOL or TRACING_DATA record wraps; empty if they do not fit in it. */
struct bytes simpleperf_wrapped(struct bytes record);

/* What the META_INFO feature calls the event; empty if it does not say. */
struct bytes simpleperf_event_name(struct bytes meta_info, const struct attr *attr);

/* Symbols that came in records, on their way into a feature. A zeroed one is empty. */
struct simpleperf_symbols {
	struct table binaries;
	struct buffer names;
	size_t size; /* about what they will take in the feature */
};

/* Takes a KERNEL_SYMBOL, DSO or SYMBOL record. False if it is malformed. */
bool simpleperf_symbols_add(struct simpleperf_symbols *symbols, struct bytes record);

/* Appends them to the body of `feature`, which is SIMPLEPERF_FILE or SIMPLEPERF_FILE2. */
void simpleperf_symbols_write(const struct simpleperf_symbols *symbols, enum feature_id feature,
                              struct buffer *body);

void simpleperf_symbols_free(struct simpleperf_symbols *symbols);
