/*
 * Sorts counts that come out of time order into intervals, and hands each interval over as soon as
 * nothing more can come for it. Nothing is held but a sum per counter for each open interval.
 *
 * With intervals of 10 ms, samples at these milliseconds, and | for the end of a sweep:
 *
 *     12 5 | 16 7 | 46 25 | 47 48 |
 *
 * After the second sweep nothing older than 12 can come (see stream/sweeps.h). So the first sample
 * is the one at 5, and the intervals are 5-15, 15-25 and so on. Until then that was not known, and
 * the counts waited in a log. After the third sweep nothing older than 16 can come, which completes
 * 5-15. After the fourth it is 46, which completes 15-25, 25-35 and the idle 35-45. The end of the
 * recording completes 45-48.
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

	/* Until the time of the first count is certain, counts wait in a log. */
	bool started;
	uint64_t origin;
	struct sweeps early_sweeps;
	struct buffer log;
	struct spool older_log;

	struct table sums; /* by interval and counter */
	struct recent_sum recent[RECENT_SUMS];
	struct sweeps sweeps; /* in interval numbers */
	uint64_t next;        /* the first interval that is not complete */

	/* To tell a wrong timestamp from a long pause: see note_progress(). */
	uint64_t newest_trusted;
	bool sweep_has_near;
	uint64_t sweep_first_far;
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
