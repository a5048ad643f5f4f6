/*
 * The fields that a tracepoint's format text declares.
 * libtraceevent would read these too, but it crashes on some malformed text.
 */
#pragma once

#include "base/bytes.h"

struct tracepoint_field {
	char *name;
	size_t offset;
	size_t size;
	size_t element_size; /* of an array; 0 if it is none, or that is not known */
	bool is_signed;
	bool is_address;
	bool is_pid;
	bool is_text;
	bool is_array;
	bool is_dynamic;  /* holds the offset and size of the contents */
	bool is_relative; /* and that offset counts from the field's end */
};

struct tracepoint_fields {
	struct tracepoint_field *all;
	size_t count;
};

/* What follows `label` on its line; empty if it is not there. */
struct bytes format_text_after(struct bytes text, const char *label);
uint64_t format_number_after(struct bytes text, const char *label);

struct tracepoint_fields tracepoint_fields_parse(struct bytes format);
void tracepoint_fields_free(struct tracepoint_fields *fields);

/* The data is NULL if the field lies outside `raw`. */
struct bytes tracepoint_field_bytes(const struct tracepoint_field *field, struct bytes raw,
                                    bool big_endian);
