/*
 * Time order does not keep which input a record is from. So on its way through, a record has a
 * label in place of its `misc` field, which stands for that field and the input together.
 */
#pragma once

#include "base/table.h"
#include "format/record.h"

struct label {
	uint16_t input;
	uint16_t misc;
};

/* Zeroed, it is ready. */
struct labels {
	struct label *all;
	size_t count;
	struct table numbers;
	uint16_t last[MISC_CPUMODE + 1]; /* the number that each CPU mode had */
};

int labels_put_on(struct labels *labels, size_t input, struct buffer *records);

/* Gives the record's input. */
static inline uint32_t labels_take_off(const struct labels *labels, uint8_t *record)
{
	struct label label = labels->all[record_misc(record)];

	store(record + 4, 2, label.misc);
	return label.input;
}

void labels_free(struct labels *labels);
