/* Writes named values as `name=value` text or as JSON, and bare values for tab-separated rows. */
#pragma once

#include "query/field.h"

enum notation { NOTATION_TEXT, NOTATION_JSON, NOTATION_ROW };

enum { PRINTER_MEMO_BITS = 10 };

struct printer {
	struct buffer *out;
	enum notation notation;
	bool needs_separator;
	struct printed_text *memo;
};

void printer_free(struct printer *printer);
/* Call when the identities of texts may have changed. */
void printer_forget(struct printer *printer);

void print_line_start(struct printer *printer, const char *type);
void print_line_end(struct printer *printer);

/* Call before each value or bracket. A name needs no escapes; an empty one is an item of a list. */
void print_name(struct printer *printer, const char *name);
void print_open(struct printer *printer, char bracket);
void print_close(struct printer *printer, char bracket);

/* `field` may be NULL unless the value has an identity. */
void print_value(struct printer *printer, const struct field *field, const struct value *value);
void print_number(struct printer *printer, const char *name, enum value_type type, __int128 number);
void print_text(struct printer *printer, const char *name, struct bytes text);

/* The value that column_get() gave, with the items of a list. */
void print_column(struct printer *printer, const struct column *column, struct query_state *state,
                  const struct value *value);
