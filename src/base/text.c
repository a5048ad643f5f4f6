#include "base/text.h"

/* Eight decimal digits of a number below 10^8, one per byte, the first in the low byte. */
static inline uint64_t eight_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | (value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fu;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fu;

	return tens | (twos - 10 * tens) << 8;
}

/* Eight hexadecimal digits, laid out in the same way. */
static uint64_t eight_nibbles(uint32_t value)
{
	uint64_t spread = value;

	spread = (spread | spread << 16) & 0x0000ffff0000ffffu;
	spread = (spread | spread << 8) & 0x00ff00ff00ff00ffu;
	spread = (spread | spread << 4) & 0x0f0f0f0f0f0f0f0fu;
	return __builtin_bswap64(spread);
}

static inline uint8_t *put_digits(uint8_t *at, uint64_t digits, bool leading)
{
	const uint64_t ones = 0x0101010101010101u;
	uint64_t letters = ((digits + 6 * ones) >> 4) & ones;
	int zeros = leading ? __builtin_ctzll(digits | 1ull << 56) / 8 : 0;

	store(at, 8, (digits + '0' * ones + ('a' - '0' - 10) * letters) >> 8 * zeros);
	return at + 8 - zeros;
}

uint8_t *put_decimal(uint8_t *at, uint64_t value)
{
	const uint64_t unit = 100000000;

	if (value < 10) {
		*at = (uint8_t)('0' + value);
		return at + 1;
	}
	if (value >= unit * unit)
		at = put_digits(at, eight_digits(value / unit / unit), true);
	if (value >= unit)
		at = put_digits(at, eight_digits(value / unit % unit), value < unit * unit);
	return put_digits(at, eight_digits(value % unit), value < unit);
}

uint8_t *put_hex(uint8_t *at, uint64_t value)
{
	uint32_t high = (uint32_t)(value >> 32);

	*at++ = '0';
	*at++ = 'x';
	if (high)
		at = put_digits(at, eight_nibbles(high), true);
	return put_digits(at, eight_nibbles((uint32_t)value), !high);
}

void text_add_digits(struct buffer *text, uint64_t value, size_t width)
{
	uint8_t *start = buffer_extend(text, width);

	for (; width; value /= 10)
		start[--width] = (uint8_t)('0' + value % 10);
}

uint8_t *put_seconds(uint8_t *at, uint64_t ns)
{
	const uint64_t tenth = NS_PER_SECOND / 10;
	uint64_t fraction = ns % NS_PER_SECOND;

	at = put_decimal(at, ns / NS_PER_SECOND);
	*at++ = '.';
	*at++ = (uint8_t)('0' + fraction / tenth);
	return put_digits(at, eight_digits(fraction % tenth), false);
}

void text_add_seconds(struct buffer *text, uint64_t ns)
{
	uint8_t *end = put_seconds(buffer_room(text, NUMBER_TEXT_MAX), ns);

	text->size = (size_t)(end - text->data);
}

void text_add_hex_bytes(struct buffer *text, struct bytes bytes)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < bytes.size; i++) {
		buffer_add_char(text, digits[bytes.data[i] >> 4]);
		buffer_add_char(text, digits[bytes.data[i] & 15]);
	}
}

/* Decodes one UTF-8 character and gives its length, or 0 if it is malformed. */
static size_t decode(struct bytes bytes, uint32_t *character)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint8_t first = bytes.data[0];
	size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;

	*character = first;
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4 || length > bytes.size)
		return 0;
	*character = first & (0x7fu >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes.data[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes.data[i] & 0x3f);
	}
	if (*character < smallest[length] || *character > 0x10ffff || *character >> 11 == 0x1b)
		return 0;
	return length;
}

/* C0, C1, and what breaks a line or turns the writing direction. */
static bool is_control(uint32_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static bool is_among(uint32_t character, const char *set)
{
	while (*set && (uint8_t)*set != character)
		set++;
	return *set;
}

/* Moves the characters that need no escape from the front of `name` to `text`. */
static void copy_plain(struct buffer *text, struct bytes *name, const char *special)
{
	bool stops[UINT8_MAX + 1] = { 0 };
	size_t plain = 0;

	for (; *special; special++)
		stops[(uint8_t)*special] = true;
	while (plain < name->size && !stops[name->data[plain]]) {
		uint32_t character = name->data[plain];
		size_t length = character < 0x80 ? 1 : decode(bytes_from(*name, plain), &character);

		if (!length || is_control(character))
			break;
		plain += length;
	}
	buffer_add(text, bytes_at(name->data, plain));
	*name = bytes_from(*name, plain);
}

void text_add_escaped(struct buffer *text, struct bytes name, const char *also)
{
	for (; copy_plain(text, &name, also), name.size; name = bytes_from(name, 1)) {
		uint8_t byte = name.data[0];

		if (byte == '\t' || byte == '\n' || byte == '\\') {
			buffer_add_string(text, byte == '\t'   ? "\\t"
			                        : byte == '\n' ? "\\n"
			                                       : "\\\\");
		} else {
			buffer_add_string(text, "\\x");
			text_add_hex_bytes(text, BYTES_OF(byte));
		}
	}
}

void text_add_json(struct buffer *text, struct bytes name)
{
	buffer_add_char(text, '"');
	while (copy_plain(text, &name, "\"\\"), name.size) {
		uint32_t character;
		size_t length = decode(name, &character);

		if (character == '"' || character == '\\')
			buffer_printf(text, "\\%c", (char)character);
		else
			buffer_printf(text, "\\u%04x", length ? character : 0xfffd);
		name = bytes_from(name, length ? length : 1);
	}
	buffer_add_char(text, '"');
}

size_t text_prefix_length(struct bytes bytes)
{
	size_t at = 0;

	while (at < bytes.size) {
		uint32_t character;
		size_t length = decode(bytes_from(bytes, at), &character);

		if (!length || (is_control(character) && !is_among(character, "\t\n\r\b\033")))
			break;
		at += length;
	}
	return at;
}
