/* Rewrites records for another preamble: other events, layouts, ids, pids, times or addresses. */
#pragma once

#include "stream/locate.h"
#include "stream/raw_fields.h"

struct translation {
	const struct preamble *from;
	const struct preamble *to;
	const uint32_t *events; /* an index in `to` for each in `from`; NULL if they are the same */
	uint64_t time_shift;
	bool explicit_ids; /* id 0, which means the first event, is replaced like any other */
	const struct tracepoints *tracepoints; /* of `from`, whose fields may hold pids; or NULL */

	/* Each may be NULL, for no change. */
	uint64_t (*id)(struct translation *translation, const struct event *event, uint64_t id);
	uint32_t (*pid)(struct translation *translation, uint32_t pid);
	uint64_t (*address)(struct translation *translation, uint64_t address);
};

/* Appends any record's translation to `out`. */
int translate(struct translation *translation, const uint8_t *record, struct buffer *out);

/* Whether samples come out as they went in, so that a caller can copy them in one piece. */
bool translation_keeps_samples(const struct translation *translation);

/* Adds what a sample implies and `to` spells out: its period, and a chain of one frame. */
void sample_parts_complete(const struct event *from, const struct event *to,
                           struct sample_parts *parts, uint64_t chain_storage[3]);
