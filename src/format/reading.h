/* Counter readings, as read_format lays them out in a sample or a READ record. */
#pragma once

#include "format/attr.h"

struct count {
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
};

static inline struct count count_plus(struct count a, struct count b)
{
	return (struct count){ a.value + b.value, a.enabled + b.enabled, a.running + b.running };
}

static inline struct count count_minus(struct count a, struct count b)
{
	return (struct count){ a.value - b.value, a.enabled - b.enabled, a.running - b.running };
}

/* Where in its record one counter's numbers are; 0 for those that are absent. */
struct reading_offsets {
	size_t value;
	size_t enabled;
	size_t running;
	size_t id;
};

static inline size_t readings_words_size(uint64_t read_format, uint64_t first, uint64_t second)
{
	return (read_format & first ? 8u : 0) + (read_format & second ? 8u : 0);
}

static inline size_t readings_head_size(uint64_t read_format)
{
	return 8 + readings_words_size(read_format, READ_ENABLED, READ_RUNNING);
}

static inline size_t readings_member_size(uint64_t read_format)
{
	return 8 + readings_words_size(read_format, READ_ID, READ_LOST);
}

/* `members` is the first word, which only a group has as a count. */
static inline size_t readings_size(uint64_t read_format, uint64_t members)
{
	if (read_format & READ_GROUP)
		return readings_head_size(read_format) +
		       members * readings_member_size(read_format);
	return readings_head_size(read_format) + readings_member_size(read_format) - 8;
}

static inline size_t readings_count(uint64_t read_format, const uint8_t *readings)
{
	return read_format & READ_GROUP ? load64(readings) : 1;
}

/* `start` is where in the record the readings are. */
static inline struct reading_offsets reading_locate(uint64_t read_format, size_t index,
                                                    size_t start)
{
	bool grouped = read_format & READ_GROUP;
	size_t head_end = start + readings_head_size(read_format);
	size_t value = grouped ? head_end + index * readings_member_size(read_format) : start;
	size_t id = grouped ? value + 8 : head_end;

	return (struct reading_offsets){
		.value = value,
		.enabled = read_format & READ_ENABLED ? start + 8 : 0,
		.running = read_format & READ_RUNNING ? head_end - 8 : 0,
		.id = read_format & READ_ID ? id : 0,
	};
}

static inline struct count reading_load(const uint8_t *record, struct reading_offsets at)
{
	return (struct count){
		.value = load64(record + at.value),
		.enabled = at.enabled ? load64(record + at.enabled) : 0,
		.running = at.running ? load64(record + at.running) : 0,
	};
}
