/*
 * Writes values in one of perf-dump's notations: with their names, as `name=value` or as JSON, or
 * bare, as the cells of a table.
 */
#pragma once

#include "query/column.h"

enum notation { NOTATION_TEXT, NOTATION_JSON, NOTATION_TABS, NOTATION_CSV };

enum { PRINTER_MEMO_BITS = 12 };

struct printer {
	struct buffer *out;
	enum notation notation;
	bool times_twice; /* in JSON, follow each `time` with its exact form */
	bool needs_separator;
	struct printed_text *memo;
};

/* What follows each cell of a table; 0 in the notations with names. */
static inline char cell_separator(enum notation notation)
{
	return (char)(notation == NOTATION_TABS ? '\t' : notation == NOTATION_CSV ? ',' : '\0');
}

void printer_free(struct printer *printer);
/* Call when the identities of texts may have changed. */
void printer_forget(struct printer *printer);

/* `type` is the record's, which a table leaves out. */
static inline void print_line_start(struct printer *printer, const char *type)
{
	if (printer->notation == NOTATION_JSON) {
		buffer_add_string(printer->out, "{\"type\":\"");
		buffer_add_string(printer->out, type);
		buffer_add_char(printer->out, '"');
	} else if (printer->notation == NOTATION_TEXT) {
		buffer_add_string(printer->out, type);
	}
	printer->needs_separator = true;
}

static inline void print_line_end(struct printer *printer)
{
	if (printer->notation == NOTATION_JSON)
		buffer_add_char(printer->out, '}');
	else if (cell_separator(printer->notation))
		printer->out->size--;
	buffer_add_char(printer->out, '\n');
}

/* Call before each value or bracket. A name needs no escapes; an empty one is an item of a list. */
void print_name(struct printer *printer, const char *name);
void print_open(struct printer *printer, char bracket);
void print_close(struct printer *printer, char bracket);

/* `field` may be NULL unless the value has an identity. */
void print_value(struct printer *printer, const struct field *field, const struct value *value);
void print_number(struct printer *printer, const char *name, enum value_type type, __int128 number);
void print_text(struct printer *printer, const char *name, struct bytes text);

/* A column of the record in hand: a cell, or its name and value if it has one. */
void print_field(struct printer *printer, const struct column *column, struct query_state *state);
