#include "format/tracepoint_format.h"

#include "base/memory.h"
#include "format/record.h"

#include <ctype.h>

struct bytes format_text_after(struct bytes text, const char *label)
{
	const uint8_t *start =
		text.size ? memmem(text.data, text.size, label, strlen(label)) : NULL;
	const uint8_t *end;

	if (!start)
		return bytes_of_string("");
	text = bytes_from(text, (size_t)(start - text.data) + strlen(label));
	end = memchr(text.data, '\n', text.size);
	return bytes_at(text.data, end ? (size_t)(end - text.data) : text.size);
}

uint64_t format_number_after(struct bytes text, const char *label)
{
	struct bytes digits = format_text_after(text, label);
	uint64_t number = 0;

	for (size_t i = 0; i < digits.size && isdigit(digits.data[i]); i++)
		number = number * 10 + digits.data[i] - '0';
	return number;
}

static bool names_pid(const char *name)
{
	return !strcmp(name, "common_pid") || !strcmp(name, "pid") || !strcmp(name, "tid") ||
	       !strcmp(name, "tgid");
}

/* For an array whose length is a constant's name, or is not fixed. */
static size_t size_of_type(const char *type)
{
	static const struct {
		const char *mark;
		size_t size;
	} types[] = {
		{ "*", 8 },  { "long", 8 }, { "64", 8 },    { "short", 2 },
		{ "16", 2 }, { "char", 1 }, { "bool", 1 },  { "8", 1 },
		{ "32", 4 }, { "int", 4 },  { "pid_t", 4 },
	};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (strstr(type, types[i].mark))
			return types[i].size;
	return 0;
}

/* The N of a declaration that ends in its only "[N]", or 0. */
static size_t declared_length(const char *declaration)
{
	const char *bracket = strchr(declaration, '[');
	char *end = NULL;
	size_t length = bracket ? strtoul(bracket + 1, &end, 10) : 0;

	return length && !strcmp(end, "]") ? length : 0;
}

/* Takes "char comm[16]" or "__data_loc char[] path" apart. */
static void read_declaration(struct tracepoint_field *field, char *declaration)
{
	char *end = declaration + strlen(declaration);
	size_t length = declared_length(declaration);
	char *name;

	field->is_array = strchr(declaration, '[');
	while (end > declaration && end[-1] == ']' && strchr(declaration, '[')) {
		end = strrchr(declaration, '[');
		*end = '\0';
	}
	for (name = end;
	     name > declaration && (isalnum((unsigned char)name[-1]) || name[-1] == '_');)
		name--;
	field->name = copy_string(name);
	*name = '\0';
	field->is_relative = starts_with(declaration, "__rel_loc");
	field->is_dynamic = field->is_relative || starts_with(declaration, "__data_loc");
	field->is_address = strchr(declaration, '*');
	field->is_text = (field->is_array || !field->size) && !field->is_address &&
	                 strstr(declaration, "char") && !strstr(declaration, "unsigned");
	if (field->is_array)
		field->element_size = length && !field->is_dynamic ? field->size / length
		                                                   : size_of_type(declaration);
	field->is_pid = !field->is_array && (field->size == 4 || field->size == 8) &&
	                (strstr(declaration, "pid_t") || names_pid(field->name));
}

struct tracepoint_fields tracepoint_fields_parse(struct bytes format)
{
	struct tracepoint_fields fields = { 0 };

	for (struct bytes line; (line = format_text_after(format, "\tfield:")).size;) {
		struct tracepoint_field field = {
			.offset = format_number_after(line, "offset:"),
			.size = format_number_after(line, "size:"),
			.is_signed = format_number_after(line, "signed:"),
		};
		char *declaration = copy_substring((const char *)line.data, line.size);

		declaration[strcspn(declaration, ";")] = '\0';
		read_declaration(&field, declaration);
		free(declaration);
		if (*field.name && field.offset <= RECORD_SIZE_MAX && field.size <= RECORD_SIZE_MAX)
			*APPEND(fields.all, fields.count) = field;
		else
			free(field.name);
		format = bytes_from(format, (size_t)(line.data - format.data) + line.size);
	}
	return fields;
}

void tracepoint_fields_free(struct tracepoint_fields *fields)
{
	for (size_t i = 0; i < fields->count; i++)
		free(fields->all[i].name);
	free(fields->all);
}

struct bytes tracepoint_field_bytes(const struct tracepoint_field *field, struct bytes raw,
                                    bool big_endian)
{
	struct cursor cursor = { .rest = raw, .big_endian = big_endian };
	size_t offset = field->offset;
	size_t size = field->size ? field->size : bytes_from(raw, offset).size;

	if (field->is_dynamic) {
		uint32_t location;

		cursor_take(&cursor, offset);
		location = cursor_u32(&cursor);
		offset = (location & 0xffff) + (field->is_relative ? offset + field->size : 0);
		size = location >> 16;
	}
	if (cursor.overrun || offset + size > raw.size || !raw.size)
		return bytes_at(NULL, 0);
	return bytes_at(raw.data + offset, size);
}
