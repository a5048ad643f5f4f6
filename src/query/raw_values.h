/* The values of a tracepoint's fields, in the sample in hand. */
#pragma once

#include "query/field.h"

/* Of the field, or of one of its elements. */
enum value_type tracepoint_type(const struct tracepoint_field *field, bool indexed);
void tracepoint_value(const struct query_state *state, const struct tracepoint_field *field,
                      struct value *value);

/* For the field table. */
void get_raw(struct query_state *state, const struct column *column, struct value *value);
