/* Owned bytes that grow. A zeroed buffer is empty. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);
void buffer_free(struct buffer *buffer);

/* Room for `more` bytes past the end, which the caller then counts into `size`. */
static inline uint8_t *buffer_room(struct buffer *buffer, size_t more)
{
	if (more >= buffer->capacity - buffer->size)
		buffer_grow(buffer, more);
	return buffer->data + buffer->size;
}

static inline uint8_t *buffer_extend(struct buffer *buffer, size_t more)
{
	uint8_t *start = buffer_room(buffer, more);

	buffer->size += more;
	return start;
}

static inline void buffer_add(struct buffer *buffer, struct bytes bytes)
{
	if (bytes.size)
		memcpy(buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

static inline void buffer_set(struct buffer *buffer, struct bytes bytes)
{
	buffer->size = 0;
	buffer_add(buffer, bytes);
}

static inline void buffer_add_number(struct buffer *buffer, size_t size, uint64_t value)
{
	store(buffer_extend(buffer, size), size, value);
}

static inline void buffer_add_u32(struct buffer *buffer, uint64_t value)
{
	buffer_add_number(buffer, 4, value);
}

static inline void buffer_add_u64(struct buffer *buffer, uint64_t value)
{
	buffer_add_number(buffer, 8, value);
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
	*buffer_extend(buffer, 1) = (uint8_t)c;
}

static inline void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, bytes_of_string(text));
}

static inline void buffer_add_zeros(struct buffer *buffer, size_t count)
{
	memset(buffer_extend(buffer, count), 0, count);
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return bytes_at(buffer->data, buffer->size);
}

/* The contents as a C string, valid until the next change. */
static inline char *buffer_string(struct buffer *buffer)
{
	*buffer_room(buffer, 1) = '\0';
	return (char *)buffer->data;
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF(2);
void buffer_drop_front(struct buffer *buffer, size_t count);
