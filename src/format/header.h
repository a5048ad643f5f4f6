/* The first bytes of a recording. */
#pragma once

#include <stdint.h>
#include <string.h>

#define HEADER_MAGIC "PERFILE2"
#define HEADER_MAGIC_SWAPPED "2ELIFREP"

/*
 * The last bytes of a stream whose writer failed or was cut short. They are too few for a
 * record, so perf reads everything before them and says nothing.
 */
#define UNFINISHED_MARK "\377cut"

enum { HEADER_MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, UNFINISHED_MARK_SIZE = 4 };

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	uint8_t magic[HEADER_MAGIC_SIZE];
	uint64_t size;        /* PIPE_HEADER_SIZE in a pipe, where the header ends here */
	uint64_t attr_stride; /* an attr, and the section of its ids */
	struct file_section attrs;
	struct file_section data; /* a section for each feature follows it */
	struct file_section obsolete;
	uint64_t features[4];
};

/* All but the magic and the size is zero. */
static inline struct file_header file_header_new(uint64_t size)
{
	struct file_header header = { .size = size };

	memcpy(header.magic, HEADER_MAGIC, HEADER_MAGIC_SIZE);
	return header;
}
