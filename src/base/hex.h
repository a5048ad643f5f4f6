/* For files with a hexadecimal number on each of a million lines, where strtoull() is too slow. */
#pragma once

#include "base/bytes.h"

/* Reads digits, with or without 0x. Gives how many bytes that took, which is 0 if there were none.
 */
static inline size_t scan_hex(struct bytes text, uint64_t *value)
{
	size_t first = text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x' ? 2 : 0;
	size_t at = first;
	uint64_t sum = 0;

	for (; at < text.size; at++) {
		unsigned digit = text.data[at] - (unsigned)'0';
		unsigned letter = (text.data[at] | 0x20u) - 'a';

		if (digit > 9 && letter > 5)
			break;
		sum = sum << 4 | (digit > 9 ? letter + 10 : digit);
	}
	*value = sum;
	return at > first ? at : 0;
}
