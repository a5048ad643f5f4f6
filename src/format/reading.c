#include "format/reading.h"

static size_t size_of(uint64_t read_format, uint64_t bits)
{
	return 8 * (size_t)__builtin_popcountll(read_format & bits);
}

static size_t head_size(uint64_t read_format)
{
	return 8 + size_of(read_format, READ_ENABLED | READ_RUNNING);
}

static size_t member_size(uint64_t read_format)
{
	return 8 + size_of(read_format, READ_ID | READ_LOST);
}

size_t readings_size(uint64_t read_format, uint64_t members)
{
	if (read_format & READ_GROUP)
		return head_size(read_format) + members * member_size(read_format);
	return head_size(read_format) + member_size(read_format) - 8;
}

size_t readings_count(uint64_t read_format, const uint8_t *readings)
{
	return read_format & READ_GROUP ? load64(readings) : 1;
}

struct reading_offsets reading_locate(uint64_t read_format, size_t index, size_t start)
{
	bool grouped = read_format & READ_GROUP;
	size_t head_end = start + head_size(read_format);
	size_t value = grouped ? head_end + index * member_size(read_format) : start;
	size_t id = grouped ? value + 8 : head_end;

	return (struct reading_offsets){
		.value = value,
		.enabled = read_format & READ_ENABLED ? start + 8 : 0,
		.running = read_format & READ_RUNNING ? head_end - 8 : 0,
		.id = read_format & READ_ID ? id : 0,
	};
}

struct count reading_load(const uint8_t *record, struct reading_offsets at)
{
	return (struct count){
		.value = load64(record + at.value),
		.enabled = at.enabled ? load64(record + at.enabled) : 0,
		.running = at.running ? load64(record + at.running) : 0,
	};
}
