/* How DWARF encodes numbers and the values of attributes. */
#pragma once

#include "base/bytes.h"

#include <dwarf.h>

/* From the header of a unit or a line table. The sizes are 1 to 8. */
struct encoding {
	uint8_t version;
	uint8_t address_size;
	uint8_t offset_size;
};

struct form_value {
	uint32_t form;   /* DW_FORM_..., or 0 if the attribute is absent */
	uint64_t number; /* for DW_FORM_string, the string's address in memory */
};

enum { FORM_SIZE_VARIES = UINT8_MAX };

uint8_t form_size(uint32_t form, struct encoding encoding);
/* An unknown form overruns the cursor. */
struct form_value form_read(struct cursor *cursor, uint32_t form, struct encoding encoding);

enum { UNIT_LENGTH_MAX = 12 }; /* the bytes that a length takes up */

/* Takes a length and that many bytes from `section`, and gives a cursor on those. */
struct cursor cursor_take_unit(struct cursor *section, struct encoding *encoding);

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)cursor_number(cursor, 1);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		byte = cursor_u8(cursor);
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	return cursor_leb128(cursor, false);
}
