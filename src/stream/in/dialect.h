/*
 * Other recorders write perf's file mode with additions. This turns their records into perf's,
 * and keeps count of those that have no place there. A zeroed dialect is perf's own.
 */
#pragma once

#include "format/hiperf.h"
#include "format/simpleperf.h"
#include "stream/in/validate.h"

enum left_out_kind {
	/* Those before these are simpleperf's types. */
	LEFT_OUT_MERGED_LIBRARIES = SIMPLEPERF_TYPE_LIMIT - SIMPLEPERF_KERNEL_SYMBOL,
	LEFT_OUT_CALLSTACK,
	LEFT_OUT_MODULE_MAP,
	LEFT_OUT_KINDS
};

struct dialect {
	bool may_be_simpleperf; /* nothing in a header is sure to say so */
	uint64_t gathered;      /* how many of its own records, from the next on, were read ahead */

	bool is_hiperf;
	bool has_server_pids;
	struct hiperf_stacks stacks;

	bool kernel_is_hidden; /* its map starts at 0 */
	uint64_t left_out[LEFT_OUT_KINDS];
};

/* Whether this is a record of the recorder's own, which perf would refuse or misread. */
bool dialect_owns(const struct dialect *dialect, struct record_head head);

static inline bool dialect_rewrites_samples(const struct dialect *dialect)
{
	return dialect->has_server_pids || dialect->stacks.count;
}

/* The record as perf would have written it: itself, or a copy in `room`. It need not be sound. */
const uint8_t *dialect_translate(const struct dialect *dialect, const struct preamble *preamble,
                                 const uint8_t *record, struct buffer *room);

/* Counts a record of the recorder's own as left out. */
void dialect_count(struct dialect *dialect, uint32_t type);

/* Whether a checked record is to go no further. If so, it has been counted. */
bool dialect_drops(struct dialect *dialect, const uint8_t *record);

/* Names in notes what was left out. */
void dialect_report(const struct dialect *dialect, const char *input);

void dialect_free(struct dialect *dialect);
