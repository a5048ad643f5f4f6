/* The tracing data: a container for the text that describes each tracepoint's fields. */
#pragma once

#include "base/buffer.h"

struct tracepoint {
	uint64_t id;
	const char *system;
	struct bytes name;
	struct bytes format;
};

/* Points into the bytes that it was parsed from. */
struct tracing {
	struct tracepoint *tracepoints;
	size_t count;
	bool big_endian;
	struct bytes head; /* all before the tracepoints */
	struct bytes tail; /* all after them */
	size_t size;       /* without padding */
};

/* False if it is malformed. Free the result in either case. */
bool tracing_parse(struct bytes data, struct tracing *tracing);
void tracing_free(struct tracing *tracing);
const struct tracepoint *tracing_find(const struct tracing *tracing, uint64_t id);

/*
 * Adds to `data`, which is empty or well formed, those of the tracepoints that it lacks.
 * One without a format gets the fields that all tracepoints have, and a name if it has none.
 */
void tracing_add(struct buffer *data, const struct tracepoint *tracepoints, size_t count);
