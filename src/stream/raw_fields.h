/* The fields in each event's raw data. */
#pragma once

#include "format/tracepoint_format.h"
#include "stream/preamble.h"

struct tracepoints {
	struct tracepoint_fields *by_event;
	size_t event_count;
	bool big_endian;
};

/* Replaces what it held. */
void tracepoints_load(struct tracepoints *tracepoints, const struct preamble *preamble);
void tracepoints_free(struct tracepoints *tracepoints);

const struct tracepoint_field *tracepoints_find(const struct tracepoints *tracepoints, size_t event,
                                                const char *name);
