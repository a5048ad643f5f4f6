#include "rewrite/waits/silence_watcher.h"

#include "base/stopwatch.h"
#include "machine/live_clock.h"

enum {
	TICK_MS = 10,
	SHORTEST_NS = 250 * NS_PER_MILLISECOND,
	/* After its last record, perf takes up to a second to stop its thread for BPF events. */
	SHUTDOWN_NS = 1500 * NS_PER_MILLISECOND,
};

struct silence_watcher {
	struct stage stage;
	struct silence *silence;
	struct silence current; /* `from` is 0 while records arrive */
};

/* A flush means that the pipe is empty, and each tick brings another. */
static int see_empty_pipe(struct stage *stage)
{
	struct silence *current = &((struct silence_watcher *)stage)->current;

	current->to = monotonic_ns();
	current->from = current->from ? current->from : current->to;
	return 0;
}

static void see_arrival(struct stage *stage)
{
	struct silence_watcher *watcher = (struct silence_watcher *)stage;

	if (watcher->current.to - watcher->current.from > SHORTEST_NS)
		*watcher->silence = watcher->current;
	watcher->current = (struct silence){ 0 };
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	see_arrival(stage);
	return stage_samples(stage->next, samples);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	see_arrival(stage);
	return stage_record(stage->next, record);
}

/* Now and then perf has written all before the silence began. */
static int finish(struct stage *stage)
{
	struct silence_watcher *watcher = (struct silence_watcher *)stage;

	if (watcher->current.to - watcher->current.from > SHUTDOWN_NS)
		*watcher->silence = watcher->current;
	return 0;
}

static int wake(struct stage *stage)
{
	(void)stage;
	return 0;
}

struct stage *silence_watcher_new(struct silence *silence, struct stage *next)
{
	static const struct stage_ops ops = {
		.samples = take_samples,
		.record = take_record,
		.flush = see_empty_pipe,
		.tick = wake,
		.finish = finish,
	};
	struct silence_watcher *watcher = stage_new(&ops, sizeof(*watcher), next);

	watcher->silence = silence;
	watcher->stage.tick_ms = TICK_MS;
	return &watcher->stage;
}

uint64_t silence_end_of_recording(const struct silence *silence, const struct preamble *preamble,
                                  uint64_t last)
{
	struct live_clock clock = { 0 };
	struct clock_data now;
	uint64_t end = last;

	if (silence->to && recorded_on_this_host(preamble) && !live_clock_open(&clock, preamble) &&
	    !live_clock_read(&clock, &now)) {
		uint64_t shift = now.clock_ns - monotonic_ns();

		/* The recording may start a moment before this tool first waits. */
		if (silence->from + shift < last + SHORTEST_NS &&
		    last + SHORTEST_NS < silence->to + shift)
			end = silence->to + shift;
	}
	live_clock_close(&clock);
	return end;
}
