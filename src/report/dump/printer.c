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

static char item_separator(enum notation notation)
{
	return (char)(notation == NOTATION_TEXT ? ' ' : notation == NOTATION_JSON ? ',' : ';');
}

void print_name(struct printer *printer, const char *name)
{
	size_t length = strlen(name);
	uint8_t *at = buffer_room(printer->out, length + 4);
	size_t quotes = printer->notation == NOTATION_JSON;

	*at = (uint8_t)item_separator(printer->notation);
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
	if (!cell_separator(printer->notation))
		buffer_add_char(printer->out, bracket);
	printer->needs_separator = false;
}

void print_close(struct printer *printer, char bracket)
{
	print_open(printer, bracket);
	printer->needs_separator = true;
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static bool starts_like_formula(struct bytes text)
{
	while (text.size && *text.data == ' ')
		text = bytes_from(text, 1);
	return text.size && *text.data && strchr("=+-@", *text.data);
}

/* The items of a list are inside the list's quotes. */
static void add_csv_text(struct buffer *out, struct bytes text, bool in_list)
{
	bool quoted = !in_list &&
	              (!text.size || memchr(text.data, ',', text.size) ||
	               memchr(text.data, '"', text.size) || memchr(text.data, ';', text.size));

	buffer_add_string(out, quoted ? "\"" : "");
	buffer_add_string(out, starts_like_formula(text) ? "'" : "");
	while (text.size) {
		const uint8_t *quote = memchr(text.data, '"', text.size);
		size_t size = quote ? (size_t)(quote - text.data) + 1 : text.size;

		text_add_escaped(out, bytes_at(text.data, size), in_list ? "\\;" : "\\");
		buffer_add_string(out, quote ? "\"" : "");
		text = bytes_from(text, size);
	}
	buffer_add_string(out, quoted ? "\"" : "");
}

static void add_text(struct buffer *out, enum notation notation, struct bytes text, bool in_list)
{
	bool quoted =
		notation == NOTATION_TEXT && (!text.size || memchr(text.data, ' ', text.size));

	if (notation == NOTATION_JSON) {
		text_add_json(out, text);
		return;
	}
	if (notation == NOTATION_CSV) {
		add_csv_text(out, text, in_list);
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
	static const char *const no_value[] = {
		[NOTATION_TEXT] = "-",
		[NOTATION_JSON] = "null",
		[NOTATION_TABS] = "-",
		[NOTATION_CSV] = "",
	};

	if (value->type == VALUE_INTEGER)
		text_add_integer(printer->out, value->integer);
	else if (value->type == VALUE_TEXT && value->identity)
		add_known_text(printer, field, value);
	else if (value->type == VALUE_TEXT)
		add_text(printer->out, printer->notation, value->text, false);
	else if (value->type == VALUE_REAL && isfinite(value->real))
		buffer_printf(printer->out, "%.9g", value->real);
	else if (value->type == VALUE_REAL || !value->type)
		buffer_add_string(printer->out, no_value[printer->notation]);
	else
		add_quoted(printer, value);
}

/* A JSON string of digits, for readers that would round the number. */
static void print_digits(struct printer *printer, const char *name, uint64_t number)
{
	print_name(printer, name);
	buffer_add_char(printer->out, '"');
	text_add_decimal(printer->out, number);
	buffer_add_char(printer->out, '"');
}

void print_number(struct printer *printer, const char *name, enum value_type type, __int128 number)
{
	bool is_time = !strcmp(name, "time");

	print_name(printer, name);
	/* People read a time as perf shows it, and as --time takes it. */
	if (printer->notation == NOTATION_TEXT && is_time)
		text_add_seconds(printer->out, (uint64_t)number);
	else
		print_value(printer, NULL, &(struct value){ .type = type, .integer = number });
	if (is_time && printer->times_twice)
		print_digits(printer, EXACT_TIME_NAME, (uint64_t)number);
}

void print_text(struct printer *printer, const char *name, struct bytes text)
{
	print_name(printer, name);
	add_text(printer->out, printer->notation, text, false);
}

/* Call chains are most of a listing, so this spares them the general way. */
static void add_addresses(struct printer *printer, struct bytes words)
{
	size_t quotes = printer->notation == NOTATION_JSON;
	uint8_t *start = buffer_room(printer->out, (words.size / 8 + 1) * (NUMBER_TEXT_MAX + 3));
	uint8_t *at = start;

	for (size_t i = 0; i < words.size; i += 8) {
		*at = (uint8_t)item_separator(printer->notation);
		at += i != 0;
		*at = '"';
		at = put_hex(at + quotes, load64(words.data + i));
		*at = '"';
		at += quotes;
	}
	printer->out->size += (size_t)(at - start);
}

static void add_list(struct printer *printer, const struct field *field, struct query_state *state,
                     size_t count)
{
	const char *quote = printer->notation == NOTATION_CSV ? "\"" : "";

	buffer_add_string(printer->out, quote);
	print_open(printer, '[');
	if (field->item_type == VALUE_ADDRESS) {
		add_addresses(printer, callchain_words(sample_part(&state->event->plan,
		                                                   state->record, field->part)));
	} else {
		for (size_t i = 0; i < count; i++) {
			struct value item = { 0 };

			field->get_item(state, i, &item);
			print_name(printer, "");
			print_value(printer, field, &item);
		}
	}
	print_close(printer, ']');
	buffer_add_string(printer->out, quote);
}

static inline void add_value_or_list(struct printer *printer, const struct field *field,
                                     struct query_state *state, const struct value *value)
{
	if (value->type == VALUE_TEXT && value->identity)
		add_known_text(printer, field, value);
	else if (value->type == VALUE_LIST)
		add_list(printer, field, state, (size_t)value->integer);
	else
		print_value(printer, field, value);
}

void print_field(struct printer *printer, const struct column *column, struct query_state *state)
{
	const struct field *field = column->field;
	struct value value;

	column_get(column, state, &value);
	if (cell_separator(printer->notation)) {
		add_value_or_list(printer, field, state, &value);
		buffer_add_char(printer->out, cell_separator(printer->notation));
	} else if (value.type == VALUE_INTEGER && field->traits & FIELD_QUOTED) {
		print_digits(printer, column->name, (uint64_t)value.integer);
	} else if (value.type == VALUE_INTEGER) {
		print_number(printer, column->name, value.type, value.integer);
	} else if (value.type && !(field->traits & FIELD_STARTS_LINE)) {
		print_name(printer, column->name);
		add_value_or_list(printer, field, state, &value);
	}
}
