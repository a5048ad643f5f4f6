/* Borrowed bytes, loads that are safe at any alignment, and the checked cursor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	size_t size;
};

#define BYTES_OF(object) ((struct bytes){ (const uint8_t *)&(object), sizeof(object) })

static inline struct bytes bytes_at(const void *data, size_t size)
{
	return (struct bytes){ data, size };
}

static inline struct bytes bytes_of_string(const char *text)
{
	return bytes_at(text, strlen(text));
}

/* The text in a field that is NUL-padded, or full. */
static inline struct bytes bytes_before_nul(struct bytes field)
{
	return bytes_at(field.data, field.size ? strnlen((const char *)field.data, field.size) : 0);
}

static inline struct bytes bytes_from(struct bytes all, size_t offset)
{
	return offset < all.size ? bytes_at(all.data + offset, all.size - offset)
	                         : bytes_at(all.data, 0);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_start_with(struct bytes all, struct bytes prefix)
{
	return all.size >= prefix.size && bytes_equal(bytes_at(all.data, prefix.size), prefix);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows a path's last slash. POSIX's basename() may write to its argument. */
static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static inline size_t align_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

/* A little-endian number of up to 8 bytes; configure insists on such a host. */
static inline uint64_t load(const uint8_t *at, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, at, size);
	return value;
}

static inline int64_t load_signed(const uint8_t *at, size_t size)
{
	size_t unused = 64 - 8 * size;

	return (int64_t)(load(at, size) << unused) >> unused;
}

static inline uint16_t load16(const uint8_t *at)
{
	return (uint16_t)load(at, 2);
}

static inline uint32_t load32(const uint8_t *at)
{
	return (uint32_t)load(at, 4);
}

static inline uint64_t load64(const uint8_t *at)
{
	return load(at, 8);
}

static inline void store(uint8_t *at, size_t size, uint64_t value)
{
	memcpy(at, &value, size);
}

static inline void reverse_bytes(uint8_t *at, size_t size)
{
	store(at, size, __builtin_bswap64(load(at, size)) >> (64 - 8 * size));
}

/* Reading past the end gives zeros and sets `overrun`, so one test serves many reads. */
struct cursor {
	struct bytes rest;
	bool big_endian;
	bool overrun;
};

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
	struct bytes taken = { cursor->rest.data, size };

	if (size > cursor->rest.size) {
		cursor->overrun = true;
		cursor->rest.size = 0;
		return bytes_of_string("");
	}
	cursor->rest = bytes_from(cursor->rest, size);
	return taken;
}

static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	struct bytes taken = cursor_take(cursor, size);
	uint64_t value = taken.size ? load(taken.data, size) : 0;

	return cursor->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_number(cursor, 8);
}

static inline const char *cursor_c_string(struct cursor *cursor)
{
	return (const char *)cursor_take(cursor, bytes_before_nul(cursor->rest).size + 1).data;
}
