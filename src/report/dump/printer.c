#include "report/dump/printer.h"

#include "base/date.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>

/* Escaping a name again for each sample would cost more than all the rest. */
struct printed_text {
	const void *owner;
	uint64_t identity;
	struct buffer text;
};

void printer_forget(struct printer *printer)
{
	for (size_t i = 0; printer->memo && i < 1 << PRINTER_MEMO_BITS; i++)
		printer->memo[i].identity = 0;
}

void printer_free(struct printer *printer)
{
	for (size_t i = 0; printer->memo && i < 1 << PRINTER_MEMO_BITS; i++)
		buffer_free(&printer->memo[i].text);
	free(printer->memo);
}

void print_line_start(struct printer *printer, const char *type)
{
	buffer_add_string(printer->out, printer->notation == NOTATION_JSON ? "{\"type\":\"" : "");
	buffer_add_string(printer->out, type);
	buffer_add_string(printer->out, printer->notation == NOTATION_JSON ? "\"" : "");
	printer->needs_separator = true;
}

void print_line_end(struct printer *printer)
{
	buffer_add_string(printer->out, printer->notation == NOTATION_JSON ? "}\n" : "\n");
}

void print_name(struct printer *printer, const char *name)
{
	static const char separators[] = {
		[NOTATION_TEXT] = ' ', [NOTATION_JSON] = ',', [NOTATION_ROW] = ';'
	};

	size_t length = strlen(name);
	uint8_t *at = buffer_room(printer->out, length + 4);
	size_t quotes = printer->notation == NOTATION_JSON;

	*at = (uint8_t)separators[printer->notation];
	at += printer->needs_separator;
	printer->needs_separator = true;
	if (length) {
		*at = '"';
		at = mempcpy(at + quotes, name, length);
		*at = '"';
		at += quotes;
		*at++ = quotes ? ':' : '=';
	}
	printer->out->size = (size_t)(at - printer->out->data);
}

void print_open(struct printer *printer, char bracket)
{
	if (printer->notation != NOTATION_ROW)
		buffer_add_char(printer->out, bracket);
	printer->needs_separator = false;
}

void print_close(struct printer *printer, char bracket)
{
	print_open(printer, bracket);
	printer->needs_separator = true;
}

static void add_text(struct buffer *out, enum notation notation, struct bytes text, bool in_list)
{
	bool quoted =
		notation == NOTATION_TEXT && (!text.size || memchr(text.data, ' ', text.size));

	if (notation == NOTATION_JSON) {
		text_add_json(out, text);
		return;
	}
	buffer_add_string(out, quoted ? "\"" : "");
	text_add_escaped(out, text, notation == NOTATION_TEXT ? "\\\"" : in_list ? "\\;" : "\\");
	buffer_add_string(out, quoted ? "\"" : "");
}

static void add_known_text(struct printer *printer, const struct field *field,
                           const struct value *value)
{
	struct printed_text *printed;

	if (!printer->memo)
		printer->memo = alloc_zeroed(1 << PRINTER_MEMO_BITS, sizeof(*printer->memo));
	printed = &printer->memo[hash_word(value->identity + (uintptr_t)field) >>
	                         (64 - PRINTER_MEMO_BITS)];
	if (printed->identity != value->identity || printed->owner != field) {
		printed->owner = field;
		printed->identity = value->identity;
		printed->text.size = 0;
		add_text(&printed->text, printer->notation, value->text, field->get_item);
	}
	buffer_add(printer->out, buffer_bytes(&printed->text));
}

/* JSON has these as strings, since its numbers hold only 53 bits. */
static void add_quoted(struct printer *printer, const struct value *value)
{
	if (printer->notation == NOTATION_JSON)
		buffer_add_char(printer->out, '"');
	if (value->type == VALUE_ADDRESS)
		text_add_hex(printer->out, (uint64_t)value->integer);
	else if (value->type == VALUE_DATE)
		text_add_date(printer->out, (uint64_t)value->integer);
	else
		text_add_hex_bytes(printer->out, value->text);
	if (printer->notation == NOTATION_JSON)
		buffer_add_char(printer->out, '"');
}

void print_value(struct printer *printer, const struct field *field, const struct value *value)
{
	if (value->type == VALUE_INTEGER)
		text_add_integer(printer->out, value->integer);
	else if (value->type == VALUE_TEXT && value->identity)
		add_known_text(printer, field, value);
	else if (value->type == VALUE_TEXT)
		add_text(printer->out, printer->notation, value->text, false);
	else if (value->type == VALUE_REAL && isfinite(value->real))
		buffer_printf(printer->out, "%.9g", value->real);
	else if (value->type == VALUE_REAL || !value->type)
		buffer_add_string(printer->out, printer->notation == NOTATION_JSON ? "null" : "-");
	else
		add_quoted(printer, value);
}

void print_number(struct printer *printer, const char *name, enum value_type type, __int128 number)
{
	print_name(printer, name);
	/* People read a time as perf shows it, and as --time takes it. */
	if (printer->notation == NOTATION_TEXT && !strcmp(name, "time"))
		text_add_seconds(printer->out, (uint64_t)number);
	else
		print_value(printer, NULL, &(struct value){ .type = type, .integer = number });
}

void print_text(struct printer *printer, const char *name, struct bytes text)
{
	print_name(printer, name);
	add_text(printer->out, printer->notation, text, false);
}

void print_column(struct printer *printer, const struct column *column, struct query_state *state,
                  const struct value *value)
{
	if (value->type != VALUE_LIST) {
		print_value(printer, column->field, value);
		return;
	}
	print_open(printer, '[');
	for (size_t i = 0; i < (size_t)value->integer; i++) {
		struct value item = { 0 };

		column->field->get_item(state, i, &item);
		print_name(printer, "");
		print_value(printer, column->field, &item);
	}
	print_close(printer, ']');
}
