/*
 * What may stay of tracepoints. Their formats are written anew, and the raw data of a sample is
 * made of zeros and of those fields that hold a small whole number: a pid, a state, an error code.
 * A pointer, or text that was packed into a number, is never that small.
 */
#pragma once

#include "format/tracepoint_format.h"
#include "format/tracing_data.h"
#include "rewrite/scrub/stand_ins.h"
#include "stream/preamble.h"

struct public_tracepoint {
	struct tracepoint_fields fields; /* those that the output declares */
	size_t size;                     /* of the raw data, up to the end of the last */
	bool big_endian;                 /* in the input */
};

/*
 * Adds the event's tracepoint to the tracing data in `out`: under its own name if every kernel has
 * it or the user keeps it, and otherwise with a neutral one and only the fields that all have.
 */
void public_tracepoint_init(struct public_tracepoint *tracepoint, const struct event *event,
                            const struct tracing *recorded, struct stand_ins *stand_ins,
                            struct buffer *out);
void public_tracepoint_free(struct public_tracepoint *tracepoint);

/* Appends a sample's PART_RAW. */
void public_tracepoint_add_raw(const struct public_tracepoint *tracepoint,
                               const struct event *event, struct bytes raw, struct buffer *out);

/* Whether `word` is one of `words`, which stand between spaces. */
bool is_listed(const char *words, struct bytes word);
