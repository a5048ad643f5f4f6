/*
 * Decides whether bytes are a sound record. A check that fails says why through fail(), and
 * leaves it to the caller to say where.
 */
#pragma once

#include "format/swap.h"
#include "stream/locate.h"

/* A record's type and size, in this machine's byte order. */
struct record_head {
	uint32_t type;
	size_t size;
};

static inline struct record_head head_of(const uint8_t *record, bool big_endian)
{
	uint8_t native[RECORD_HEADER_SIZE];

	memcpy(native, record, sizeof(native));
	if (big_endian)
		swap_record_header(native);
	return (struct record_head){ record_type(native), record_size(native) };
}

static inline bool head_is_plausible(struct record_head head)
{
	return head.type && head.type < RECORD_TYPE_LIMIT && head.size >= RECORD_HEADER_SIZE;
}

/* How much of the front of `bytes` is sound samples. This is the path that must be fast. */
size_t measure_sound_samples(const struct preamble *preamble, struct bytes bytes);

/* For a whole record with a plausible head. */
int validate_record(const struct preamble *preamble, const uint8_t *record);

/* The same for a big-endian one, which is put into this machine's byte order on the way. */
int validate_and_swap(const struct preamble *preamble, uint8_t *record);

/* Says what the bytes are that start no record. Gives -1. */
int fail_for_garbage(struct bytes bytes);

bool starts_recording(struct bytes bytes);

/* Whether these bytes, the input's last, are those that our tools leave when they do not end well.
 */
bool is_unfinished_mark(struct bytes bytes);
#define UNFINISHED_MESSAGE "unfinished: the command that wrote it failed or was cut short"
