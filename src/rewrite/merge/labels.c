#include "rewrite/merge/labels.h"

#include "base/memory.h"

static int find_number(struct labels *labels, struct label label, uint16_t *result)
{
	uint16_t *number = table_find(&labels->numbers, BYTES_OF(label));

	if (!number && labels->count > UINT16_MAX)
		return fail("cannot merge records with so many different flags");
	if (!number) {
		number = table_obtain(&labels->numbers, BYTES_OF(label), sizeof(*number));
		*number = (uint16_t)labels->count;
		*APPEND(labels->all, labels->count) = label;
	}
	*result = *number;
	return 0;
}

int labels_put_on(struct labels *labels, size_t input, struct buffer *records)
{
	for (size_t at = 0; at < records->size; at += record_size(records->data + at)) {
		uint8_t *record = records->data + at;
		struct label label = { (uint16_t)input, record_misc(record) };
		uint16_t *number = &labels->last[record_cpumode(record)];
		bool as_last =
			labels->count && !memcmp(&labels->all[*number], &label, sizeof(label));

		if (!as_last && find_number(labels, label, number))
			return -1;
		store(record + 4, 2, *number);
	}
	return 0;
}

void labels_free(struct labels *labels)
{
	free(labels->all);
	table_clear(&labels->numbers, NULL);
}
