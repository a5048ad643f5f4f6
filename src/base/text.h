/* Numbers and untrusted names as text, at a few nanoseconds each. */
#pragma once

#include "base/buffer.h"

enum { NS_PER_SECOND = 1000000000, NUMBER_TEXT_MAX = 24 };

/* These need NUMBER_TEXT_MAX bytes of room, and return the end of the number. */
uint8_t *put_decimal(uint8_t *at, uint64_t value);
uint8_t *put_hex(uint8_t *at, uint64_t value);
uint8_t *put_seconds(uint8_t *at, uint64_t ns);

static inline void text_add_decimal(struct buffer *text, uint64_t value)
{
	uint8_t *end = put_decimal(buffer_room(text, NUMBER_TEXT_MAX), value);

	text->size = (size_t)(end - text->data);
}

static inline void text_add_integer(struct buffer *text, __int128 value)
{
	if (value < 0)
		buffer_add_char(text, '-');
	text_add_decimal(text, (uint64_t)(value < 0 ? -value : value));
}

/* With 0x in front. */
static inline void text_add_hex(struct buffer *text, uint64_t value)
{
	uint8_t *end = put_hex(buffer_room(text, NUMBER_TEXT_MAX), value);

	text->size = (size_t)(end - text->data);
}

/* Exactly `width` digits, with zeros in front. */
void text_add_digits(struct buffer *text, uint64_t value, size_t width);
void text_add_seconds(struct buffer *text, uint64_t ns);
void text_add_hex_bytes(struct buffer *text, struct bytes bytes);

/*
 * Adds `name` so that it stays text on one line. Control characters, bytes that are not
 * UTF-8 and the characters in `also` become \t, \n, \\ or \xNN.
 */
void text_add_escaped(struct buffer *text, struct bytes name, const char *also);

/* A JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void text_add_json(struct buffer *text, struct bytes name);

/* How many of the first bytes could be a program's messages. */
size_t text_prefix_length(struct bytes bytes);
