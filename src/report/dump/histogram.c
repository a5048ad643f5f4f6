#include "report/dump/histogram.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

enum { BUCKETS_MAX = 8192, COLUMNS = 60, ROWS = 4, LABELS = 4 };

static uint64_t *count_of(struct table *buckets, uint64_t bucket)
{
	return table_obtain(buckets, BYTES_OF(bucket), sizeof(uint64_t));
}

static void widen(struct histogram *histogram)
{
	struct table wider = { 0 };

	TABLE_FOR_EACH(uint64_t, count, &histogram->buckets)
		*count_of(&wider, load64(table_key(count).data) >> 1) += *count;
	table_clear(&histogram->buckets, NULL);
	histogram->buckets = wider;
	histogram->shift++;
}

void histogram_enter(struct histogram *histogram, uint64_t time)
{
	while (table_count(&histogram->buckets) >= BUCKETS_MAX)
		widen(histogram);
	histogram->last_bucket = time >> histogram->shift;
	histogram->last_count = count_of(&histogram->buckets, histogram->last_bucket);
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

void histogram_plot(const struct histogram *histogram, struct buffer *text)
{
	uint64_t span = histogram->range.last - histogram->range.first;
	uint64_t columns[COLUMNS] = { 0 };
	uint64_t highest = 1;

	TABLE_FOR_EACH(uint64_t, count, &histogram->buckets) {
		uint64_t time = MAX(load64(table_key(count).data) << histogram->shift,
		                    histogram->range.first);
		uint64_t *column = &columns[(unsigned __int128)(time - histogram->range.first) *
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

void histogram_free(struct histogram *histogram)
{
	table_clear(&histogram->buckets, NULL);
}
