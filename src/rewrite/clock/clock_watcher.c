/*
 * perf applies new clock data to every sample that it has not printed yet, so the data must come
 * after all older samples and before all newer ones. Samples reach us late and out of order. So
 * once the clock has changed, records are sorted until the stream has passed that moment.
 */
#include "rewrite/clock/clock_watcher.h"

#include "base/memory.h"
#include "stream/order.h"

#include <time.h>

enum { DRIFT_MAX_NS = 100000, MEASURE_EVERY_NS = 100000000, WATCH_EVERY_MS = 10 };

struct clock_watcher {
	struct stage stage;
	struct live_clock *clock;
	struct clock_data anchor;
	uint64_t measured_at;
	uint64_t wall_lead; /* wall clock minus CLOCK_MONOTONIC: a cheap way to see a step */

	struct buffer changes; /* clock_data that the stream has not reached */
	struct stage *order;   /* while there are any */
};

static bool differ(uint64_t a, uint64_t b, uint64_t by)
{
	return MIN(a - b, b - a) >= by;
}

static struct clock_data next_change(const struct clock_watcher *watcher)
{
	struct clock_data change;

	memcpy(&change, watcher->changes.data, sizeof(change));
	return change;
}

static int watch(struct stage *stage)
{
	struct clock_watcher *watcher = (struct clock_watcher *)stage;
	uint64_t monotonic = clock_now(CLOCK_MONOTONIC);
	uint64_t lead = clock_now(CLOCK_REALTIME) - monotonic;
	struct clock_data now;

	if (monotonic - watcher->measured_at < MEASURE_EVERY_NS &&
	    !differ(lead, watcher->wall_lead, DRIFT_MAX_NS / 2))
		return 0;
	watcher->measured_at = monotonic;
	watcher->wall_lead = lead;
	if (live_clock_read(watcher->clock, &now))
		return -1;
	if (!differ(clock_to_wall(&watcher->anchor, now.clock_ns), now.wall_ns, DRIFT_MAX_NS))
		return 0;
	watcher->anchor = now;
	buffer_add(&watcher->changes, BYTES_OF(now));
	if (watcher->order)
		return 0;
	watcher->order = order_new(SORT_AROUND_SAMPLES, stage->next);
	order_hold_from(watcher->order, now.clock_ns);
	order_join(watcher->order, stage->in);
	return 0;
}

static struct stage *route(const struct clock_watcher *watcher)
{
	return watcher->order ? watcher->order : watcher->stage.next;
}

/* Call when everything older than the next change has been sent, and a marker after it. */
static int send_change(struct clock_watcher *watcher)
{
	struct clock_data change = next_change(watcher);
	int status;

	feature_record_build(&watcher->stage.made, FEATURE_CLOCK_DATA, BYTES_OF(change));
	if (order_drain_consumer(watcher->order) || stage_send_made(&watcher->stage))
		return -1;
	buffer_drop_front(&watcher->changes, sizeof(change));
	order_hold_from(watcher->order,
	                watcher->changes.size ? next_change(watcher).clock_ns : UINT64_MAX);
	if (watcher->changes.size)
		return 0;
	status = watcher->order->ops->finish(watcher->order);
	stage_free(watcher->order);
	watcher->order = NULL;
	return status;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	(void)before;
	return stage_describe(route((struct clock_watcher *)stage), stage->in);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	return watch(stage) ? -1 : stage_samples(route((struct clock_watcher *)stage), samples);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct clock_watcher *watcher = (struct clock_watcher *)stage;

	if (stage_record(route(watcher), record))
		return -1;
	if (watcher->order && order_progress(watcher->order) + 1 >= next_change(watcher).clock_ns &&
	    record_type(record) == RECORD_FINISHED_ROUND)
		return send_change(watcher);
	return 0;
}

static int finish(struct stage *stage)
{
	struct clock_watcher *watcher = (struct clock_watcher *)stage;

	while (watcher->order)
		if (watcher->order->ops->finish(watcher->order) ||
		    stage_record(stage->next, finished_round_record) || send_change(watcher))
			return -1;
	return 0;
}

static void release(struct stage *stage)
{
	struct clock_watcher *watcher = (struct clock_watcher *)stage;

	stage_free(watcher->order);
	buffer_free(&watcher->changes);
}

struct stage *clock_watcher_new(struct live_clock *clock, struct clock_data anchor,
                                struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.tick = watch,
		.finish = finish,
		.release = release,
	};
	struct clock_watcher *watcher = stage_new(&ops, sizeof(*watcher), next);

	watcher->stage.tick_ms = WATCH_EVERY_MS;
	watcher->clock = clock;
	watcher->anchor = anchor;
	return &watcher->stage;
}
