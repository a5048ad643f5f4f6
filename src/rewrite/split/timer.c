#include "rewrite/split/timer.h"

#include "base/stopwatch.h"
#include "rewrite/split/time_splitter.h"
#include "stream/sweeps.h"

/* A stream that has had no sample for IDLE_NS is idle. */
enum { TICK_MS = 50, IDLE_NS = 250 * NS_PER_MILLISECOND };

struct timer {
	struct stage stage;
	struct stage *splitter;
	atomic_bool *requested;

	struct time_range samples;
	uint64_t sample_came_ns;
	uint64_t record_came_ns;
	bool in_sweep;
	bool sorter_has_samples;
};

static int empty_sorter(struct timer *timer)
{
	int status = 0;

	time_splitter_distrust_markers(timer->splitter, true);
	for (int marker = 0; marker < 2 && !status; marker++)
		status = stage_record(timer->stage.next, finished_round_record);
	time_splitter_distrust_markers(timer->splitter, false);
	timer->sorter_has_samples = false;
	return status;
}

static int serve_request(struct timer *timer)
{
	if (!*timer->requested)
		return 0;
	*timer->requested = false;
	return empty_sorter(timer) ? -1 : time_splitter_cut(timer->splitter);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct timer *timer = (struct timer *)stage;
	struct time_range times = timer->samples;
	int status;

	FOR_EACH_RECORD(sample, samples)
		time_range_add(&times, sample_time(stage->in, sample));
	timer->samples = times;
	timer->in_sweep = timer->sorter_has_samples = true;
	status = stage_samples(stage->next, samples);
	timer->sample_came_ns = timer->record_came_ns = monotonic_ns();
	return status;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct timer *timer = (struct timer *)stage;
	uint32_t type = record_type(record);

	if (stage_record(stage->next, record))
		return -1;
	timer->in_sweep = type != RECORD_FINISHED_ROUND;
	timer->record_came_ns = monotonic_ns();
	if (type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE) {
		time_range_add(&timer->samples, record_time(stage->in, record));
		timer->sorter_has_samples = true;
		timer->sample_came_ns = timer->record_came_ns;
	}
	return timer->in_sweep ? 0 : serve_request(timer);
}

/*
 * The newest sample was taken no later than it came. So the recording's clock has reached at least
 * its time plus the silence since, whichever clock and machine that is.
 */
static int close_if_due(struct timer *timer, uint64_t silence)
{
	uint64_t now = timer->samples.last + silence;

	if (timer->sorter_has_samples && now >= time_splitter_deadline(timer->splitter) &&
	    empty_sorter(timer))
		return -1;
	if (!timer->samples.last || now < time_splitter_deadline(timer->splitter))
		return 0;
	return time_splitter_cut(timer->splitter);
}

/* Only when there is no input to read does silence mean that the stream is idle. */
static int flush(struct stage *stage)
{
	struct timer *timer = (struct timer *)stage;
	uint64_t now = monotonic_ns();

	if (timer->in_sweep && now - timer->record_came_ns < IDLE_NS)
		return 0;
	if (serve_request(timer))
		return -1;
	return now - timer->sample_came_ns < IDLE_NS
	               ? 0
	               : close_if_due(timer, now - timer->sample_came_ns);
}

/* A tick ends a wait for input, and the next wait starts with a flush. */
static int tick(struct stage *stage)
{
	(void)stage;
	return 0;
}

struct stage *split_timer_new(struct stage *splitter, atomic_bool *requested, struct stage *next)
{
	static const struct stage_ops ops = {
		.samples = take_samples, .record = take_record, .flush = flush, .tick = tick
	};
	struct timer *timer = stage_new(&ops, sizeof(*timer), next);

	timer->stage.tick_ms = TICK_MS;
	timer->splitter = splitter;
	timer->requested = requested;
	return &timer->stage;
}
