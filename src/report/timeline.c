#include "report/timeline.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

enum { BUCKETS_MAX = 8192, COLUMNS = 60, ROWS = 4, LABELS = 4 };

static uint64_t *count_of(struct table *buckets, uint64_t bucket)
{
	return table_obtain(buckets, BYTES_OF(bucket), sizeof(uint64_t));
}

static void widen(struct timeline *timeline)
{
	struct table wider = { 0 };

	TABLE_FOR_EACH(uint64_t, count, &timeline->buckets)
		*count_of(&wider, load64(table_key(count).data) >> 1) += *count;
	table_clear(&timeline->buckets, NULL);
	timeline->buckets = wider;
	timeline->shift++;
}

void timeline_enter(struct timeline *timeline, uint64_t time)
{
	while (table_count(&timeline->buckets) >= BUCKETS_MAX)
		widen(timeline);
	timeline->last_bucket = time >> timeline->shift;
	timeline->last_count = count_of(&timeline->buckets, timeline->last_bucket);
}

static void add_axis(struct buffer *text, uint64_t span)
{
	bool seconds = span >= NS_PER_SECOND;
	size_t start = text->size;

	for (size_t label = 0; label <= LABELS; label++) {
		buffer_printf(text, "%*s",
		              (int)(start + 10 + label * COLUMNS / LABELS -
		                    MIN(text->size, start + 9 + label * COLUMNS / LABELS)),
		              "");
		buffer_printf(text, "+%.4g%s",
		              (double)span * (double)label / LABELS / (seconds ? 1e9 : 1e6),
		              seconds ? "s" : "ms");
	}
	buffer_add_char(text, '\n');
}

void timeline_plot(const struct timeline *timeline, struct buffer *text)
{
	uint64_t span = timeline->range.last - timeline->range.first;
	uint64_t columns[COLUMNS] = { 0 };
	uint64_t highest = 1;

	TABLE_FOR_EACH(uint64_t, count, &timeline->buckets) {
		uint64_t time = MAX(load64(table_key(count).data) << timeline->shift,
		                    timeline->range.first);
		uint64_t *column = &columns[(unsigned __int128)(time - timeline->range.first) *
		                            COLUMNS / (span + 1)];

		*column += *count;
		highest = MAX(highest, *column);
	}
	for (uint64_t row = ROWS; row--;) {
		if (row == ROWS - 1)
			buffer_printf(text, "%8" PRIu64 " |", highest);
		else
			buffer_printf(text, "%8s |", row ? "" : "0");
		for (size_t i = 0; i < COLUMNS; i++) {
			uint64_t halves = (columns[i] * 2 * ROWS + highest - 1) / highest;

			buffer_add_string(text, halves > 2 * row + 1 ? "#"
			                        : halves > 2 * row   ? "."
			                                             : " ");
		}
		buffer_add_string(text, "|\n");
	}
	add_axis(text, span);
}

void timeline_free(struct timeline *timeline)
{
	table_clear(&timeline->buckets, NULL);
}
