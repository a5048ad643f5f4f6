/* Sorts counts that come out of time order into intervals, and hands each over when it is complete.
 */
#pragma once

#include "base/file.h"
#include "base/table.h"
#include "format/reading.h"
#include "stream/sweeps.h"

/* More idle intervals in a row than this become one: such a gap is likely a wild timestamp. */
enum { IDLE_INTERVALS_MAX = 100000, RECENT_SUMS = 256 };

struct recent_sum {
	size_t counter;
	uint64_t start; /* of its interval */
	struct count *sum;
};

struct intervals {
	uint64_t length;      /* UINT64_MAX for one that takes everything */
	bool sorted;          /* the counts come in time order */
	struct count *totals; /* by counter */

	/* `totals` has reached `elapsed` after the first count. */
	int (*complete)(struct intervals *intervals, uint64_t elapsed);

	struct time_range times;
	uint64_t late; /* counts whose interval was complete already */

	/* Intervals start at the first count, and until two markers have passed it may be yet to
	 * come. */
	bool started;
	uint64_t origin;
	struct sweeps early_sweeps;
	struct buffer log;
	struct spool older_log;

	struct table sums;
	struct recent_sum recent[RECENT_SUMS];
	struct sweeps sweeps; /* in interval numbers */
	uint64_t newest_counted;
	bool near_seen;
	uint64_t nearest_far;
	uint64_t next; /* the first interval that is not complete */
	uint64_t idle_allowance;
};

void intervals_init(struct intervals *intervals, uint64_t length, size_t counters);
void intervals_free(struct intervals *intervals);

int intervals_add(struct intervals *intervals, uint64_t time, size_t counter,
                  struct count increase);

static inline int intervals_add_value(struct intervals *intervals, uint64_t time, size_t counter,
                                      uint64_t value)
{
	struct recent_sum *recent = &intervals->recent[counter % RECENT_SUMS];

	if (!recent->sum || recent->counter != counter || time - recent->start >= intervals->length)
		return intervals_add(intervals, time, counter, (struct count){ .value = value });
	time_range_add(&intervals->times, time);
	recent->sum->value += value;
	return 0;
}

/* The time of a record that counts nothing, which may still complete an interval. */
void intervals_see(struct intervals *intervals, uint64_t time);
/* At each FINISHED_ROUND. */
int intervals_mark(struct intervals *intervals);
int intervals_finish(struct intervals *intervals);
