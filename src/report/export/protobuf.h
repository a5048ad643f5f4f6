/* Writes the wire format of Protocol Buffers. A message is built in a buffer of its own. */
#pragma once

#include "base/buffer.h"

enum { WIRE_VARINT = 0, WIRE_LENGTH = 2, VARINT_SIZE_MAX = 10 };

static inline void proto_add_varint(struct buffer *message, uint64_t value)
{
	uint8_t *at = buffer_room(message, VARINT_SIZE_MAX);

	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at++ = (uint8_t)value;
	message->size = (size_t)(at - message->data);
}

/* Readers take a missing field for 0, so that is left out. */
static inline void proto_add_number(struct buffer *message, unsigned field, uint64_t value)
{
	if (!value)
		return;
	proto_add_varint(message, field << 3 | WIRE_VARINT);
	proto_add_varint(message, value);
}

/* Moves `inner`, which is a string, a message or a packed list, into a field of `message`. */
static inline void proto_move(struct buffer *message, unsigned field, struct buffer *inner)
{
	proto_add_varint(message, field << 3 | WIRE_LENGTH);
	proto_add_varint(message, inner->size);
	buffer_add(message, buffer_bytes(inner));
	inner->size = 0;
}
