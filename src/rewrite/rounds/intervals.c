#include "rewrite/rounds/intervals.h"

#include "base/memory.h"

#include <inttypes.h>

enum { LOG_MEMORY_MAX = 256 * KIB };

#define LOGGED_MARKER UINT64_MAX /* in place of a counter */

struct logged {
	uint64_t time;
	uint64_t counter;
	struct count increase;
};

struct sum {
	struct count count;
	struct sum_key {
		uint64_t interval;
		uint64_t counter;
	} key;
};

void intervals_init(struct intervals *intervals, uint64_t length, size_t counters)
{
	intervals->length = length ? length : UINT64_MAX;
	intervals->started = !length;
	intervals->totals = alloc_zeroed(counters, sizeof(*intervals->totals));
}

void intervals_free(struct intervals *intervals)
{
	free(intervals->totals);
	buffer_free(&intervals->log);
	spool_free(&intervals->older_log);
	table_clear(&intervals->sums, NULL);
}

static int log_entry(struct intervals *intervals, struct logged entry)
{
	struct bytes full;

	buffer_add(&intervals->log, BYTES_OF(entry));
	if (intervals->log.size < LOG_MEMORY_MAX)
		return 0;
	full = buffer_bytes(&intervals->log);
	intervals->log.size = 0;
	return spool_append(&intervals->older_log, full);
}

static uint64_t interval_at(const struct intervals *intervals, uint64_t time)
{
	return time > intervals->origin ? (time - intervals->origin) / intervals->length : 0;
}

/*
 * One wrong timestamp far in the future would complete every interval, and make all later counts
 * late. So a time that far ahead is trusted only once a whole sweep has had no nearer one.
 */
static void note_progress(struct intervals *intervals, uint64_t interval)
{
	if (interval - MIN(interval, intervals->newest_trusted) > IDLE_INTERVALS_MAX) {
		intervals->sweep_first_far = intervals->sweep_first_far
		                                     ? MIN(intervals->sweep_first_far, interval)
		                                     : interval;
		return;
	}
	intervals->sweep_has_near = true;
	intervals->newest_trusted = MAX(intervals->newest_trusted, interval);
	sweeps_see(&intervals->sweeps, interval);
}

int intervals_add(struct intervals *intervals, uint64_t time, size_t counter, struct count increase)
{
	struct sum_key key = { intervals->next, counter };
	bool on_time;
	struct sum *sum;

	time_range_add(&intervals->times, time);
	if (!intervals->started)
		return log_entry(intervals, (struct logged){ time, counter, increase });
	on_time = is_real_time(time) && time >= intervals->origin &&
	          interval_at(intervals, time) >= intervals->next;
	intervals->late += is_real_time(time) && !on_time;
	if (on_time)
		key.interval = interval_at(intervals, time);
	sum = table_obtain(&intervals->sums, BYTES_OF(key), sizeof(*sum));
	sum->key = key;
	sum->count = count_plus(sum->count, increase);
	note_progress(intervals, key.interval);
	intervals->recent[counter % RECENT_SUMS] =
		(struct recent_sum){ counter, intervals->origin + key.interval * intervals->length,
		                     &sum->count };
	return 0;
}

void intervals_see(struct intervals *intervals, uint64_t time)
{
	if (intervals->started && is_real_time(time))
		sweeps_see(&intervals->sweeps,
		           MIN(interval_at(intervals, time), intervals->newest_trusted + 1));
}

static int complete_idle(struct intervals *intervals, uint64_t until)
{
	uint64_t idle = until - MIN(until, intervals->next);

	if (idle > IDLE_INTERVALS_MAX) {
		note("%" PRIu64 " idle intervals in a row are shown as one; is a timestamp wrong?",
		     idle);
		intervals->next = until - 1;
	}
	while (intervals->next < until)
		if (intervals->complete(intervals, ++intervals->next * intervals->length))
			return -1;
	return 0;
}

static int complete_busy(struct intervals *intervals, bool last)
{
	uint64_t start = intervals->next++ * intervals->length;
	uint64_t span = intervals->times.last -
	                (intervals->origin ? intervals->origin : intervals->times.first);

	return intervals->complete(intervals,
	                           last ? MAX(span, start + 1) : start + intervals->length);
}

static int compare_sums(const void *a, const void *b)
{
	return COMPARE(((const struct sum *)a)->key.interval,
	               ((const struct sum *)b)->key.interval);
}

/* UINT64_MAX means all, of which the last is partial. */
static int complete_before(struct intervals *intervals, uint64_t limit)
{
	struct sum *due = NULL;
	size_t count = 0;
	int status = 0;

	memset(intervals->recent, 0, sizeof(intervals->recent));
	if (limit <= intervals->next)
		return 0;
	TABLE_FOR_EACH(struct sum, sum, &intervals->sums) {
		if (sum->key.interval < limit) {
			*APPEND(due, count) = *sum;
			table_remove(&intervals->sums, sum);
		}
	}
	sort_array(due, count, sizeof(*due), compare_sums);
	for (size_t i = 0; i < count && !status; i++) {
		struct count *total = &intervals->totals[due[i].key.counter];

		status = complete_idle(intervals, due[i].key.interval);
		*total = count_plus(*total, due[i].count);
		if (!status && (i + 1 == count || due[i + 1].key.interval != due[i].key.interval))
			status = complete_busy(intervals, i + 1 == count && limit == UINT64_MAX);
	}
	free(due);
	return status || limit == UINT64_MAX ? status : complete_idle(intervals, limit);
}

static int replay(struct intervals *intervals, struct bytes log)
{
	for (size_t at = 0; at < log.size; at += sizeof(struct logged)) {
		struct logged entry;
		int status;

		memcpy(&entry, log.data + at, sizeof(entry));
		if (entry.counter == LOGGED_MARKER)
			status = intervals_mark(intervals);
		else if (entry.increase.enabled || entry.increase.running)
			status =
				intervals_add(intervals, entry.time, entry.counter, entry.increase);
		else
			status = intervals_add_value(intervals, entry.time, entry.counter,
			                             entry.increase.value);
		if (status)
			return -1;
	}
	return 0;
}

static int start(struct intervals *intervals)
{
	struct logged block[1024];

	intervals->started = true;
	intervals->origin = intervals->times.first;
	for (uint64_t at = 0; at < intervals->older_log.size; at += sizeof(block)) {
		size_t size = MIN(sizeof(block), intervals->older_log.size - at);

		if (spool_read(&intervals->older_log, block, size, at) ||
		    replay(intervals, bytes_at(block, size)))
			return -1;
	}
	spool_free(&intervals->older_log);
	return replay(intervals, buffer_bytes(&intervals->log));
}

static void mark_sweeps(const struct intervals *intervals, struct sweeps *sweeps)
{
	sweeps_mark(sweeps);
	if (intervals->sorted)
		sweeps_mark(sweeps);
}

int intervals_mark(struct intervals *intervals)
{
	if (!intervals->started) {
		sweeps_see(&intervals->early_sweeps, intervals->times.last);
		mark_sweeps(intervals, &intervals->early_sweeps);
		if (log_entry(intervals, (struct logged){ .counter = LOGGED_MARKER }))
			return -1;
		return intervals->early_sweeps.bound ? start(intervals) : 0;
	}
	if (!intervals->sweep_has_near && intervals->sweep_first_far)
		intervals->newest_trusted = intervals->sweep_first_far;
	intervals->sweep_has_near = false;
	intervals->sweep_first_far = 0;
	mark_sweeps(intervals, &intervals->sweeps);
	return complete_before(intervals, intervals->sweeps.bound);
}

int intervals_finish(struct intervals *intervals)
{
	if ((!intervals->started && start(intervals)) || complete_before(intervals, UINT64_MAX))
		return -1;
	return intervals->next ? 0 : complete_busy(intervals, true);
}
