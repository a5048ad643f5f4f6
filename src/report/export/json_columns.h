/* The Firefox Profiler stores a table as a JSON object with an array for each column. */
#pragma once

#include "base/text.h"
#include "report/export/packer.h"

static inline void json_add(struct packer *packer, const char *text)
{
	buffer_add_string(&packer->pending, text);
}

static inline void json_add_text(struct packer *packer, const char *text)
{
	text_add_json(&packer->pending, bytes_of_string(text));
}

/* Starts an element of an array. */
static inline void json_separate(struct packer *packer, size_t index)
{
	packer_spill(packer);
	if (index)
		buffer_add_char(&packer->pending, ',');
}

/* Nanoseconds as milliseconds, exactly. */
static inline void json_add_milliseconds(struct packer *packer, uint64_t ns)
{
	struct buffer *text = &packer->pending;

	text_add_decimal(text, ns / 1000000);
	if (!(ns % 1000000))
		return;
	/* The 1 keeps the leading zeros, and gives way to the point. */
	text_add_decimal(text, 1000000 + ns % 1000000);
	text->data[text->size - 7] = '.';
	while (text->data[text->size - 1] == '0')
		text->size--;
}

/* The `"length"` comes first, so each column starts with a comma. */
static inline void json_start_table(struct packer *packer, const char *name, size_t length)
{
	buffer_printf(&packer->pending, ",\"%s\":{\"length\":%zu", name, length);
}

static inline void json_start_column(struct packer *packer, const char *name)
{
	buffer_printf(&packer->pending, ",\"%s\":[", name);
}

/* A column that has the same value in each row. */
static inline void json_add_constant_column(struct packer *packer, const char *name, size_t length,
                                            const char *value)
{
	json_start_column(packer, name);
	for (size_t i = 0; i < length; i++) {
		json_separate(packer, i);
		json_add(packer, value);
	}
	json_add(packer, "]");
}
