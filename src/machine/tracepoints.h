/* The fields in a tracepoint sample's raw data, from its format, through libtraceevent. */
#pragma once

#include "stream/preamble.h"

struct tracepoint_field {
	char *name;
	size_t offset;
	size_t size;
	bool is_signed;
	bool is_address;
	bool is_text;
	bool is_array;
	bool is_dynamic;  /* holds the offset and size of the contents */
	bool is_relative; /* and that offset counts from the field's end */
};

struct tracepoint_fields {
	struct tracepoint_field *all;
	size_t count;
};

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

/* The data is NULL if the field lies outside `raw`. */
struct bytes tracepoint_field_bytes(const struct tracepoints *tracepoints,
                                    const struct tracepoint_field *field, struct bytes raw);
