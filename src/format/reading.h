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

/* `members` is the first word, which only a group has as a count. */
size_t readings_size(uint64_t read_format, uint64_t members);
size_t readings_count(uint64_t read_format, const uint8_t *readings);
/* `start` is where in the record the readings are. */
struct reading_offsets reading_locate(uint64_t read_format, size_t index, size_t start);
struct count reading_load(const uint8_t *record, struct reading_offsets at);
