#include "stream/liveness.h"

#include "base/memory.h"
#include "base/stopwatch.h"

#include <errno.h>
#include <signal.h>

#define RECENT_NS ((uint64_t)60000 * NS_PER_MILLISECOND)

enum {
	PROCESS_CHECKS_MAX = 64,
	OPENING_SIZE = 64 * KIB, /* what `cat` puts in a new pipe with its first write */
	OPENING_PAUSE_NS = 3 * NS_PER_MILLISECOND,
	LATER_PAUSE_NS = 100 * NS_PER_MILLISECOND,
	CLOCK_LEAD_NS = 1000 * NS_PER_MILLISECOND, /* perf's clock is near CLOCK_MONOTONIC */
};

struct liveness_watcher {
	struct stage stage;
	struct recording *recordings;
	size_t count;
	uint64_t started_ns;
	unsigned process_checks;
	bool is_live;
};

int liveness_see_wait(struct source *source, uint64_t waited_ns, bool ready)
{
	bool opening = source->received < OPENING_SIZE;
	uint64_t paused_ns = source->paused_ns + waited_ns;

	if (!source->received)
		return 0;
	source->paused_ns = ready && !opening ? 0 : paused_ns;
	return paused_ns >= (opening ? OPENING_PAUSE_NS : LATER_PAUSE_NS) ? source_go_live(source)
	                                                                  : 0;
}

static bool is_running(struct liveness_watcher *watcher, const uint8_t *sample)
{
	pid_t pid = (pid_t)record_word(watcher->stage.in, sample, PART_TID, 0);

	if (pid <= 0 || watcher->process_checks == PROCESS_CHECKS_MAX)
		return false;
	watcher->process_checks++;
	return !kill(pid, 0) || errno == EPERM;
}

static bool is_fresh(struct liveness_watcher *watcher, const uint8_t *sample)
{
	uint64_t time = sample_time(watcher->stage.in, sample);

	if (!time || time + RECENT_NS < watcher->started_ns ||
	    time > monotonic_ns() + CLOCK_LEAD_NS)
		return false;
	return time >= watcher->started_ns || is_running(watcher, sample);
}

static int see_samples(struct stage *stage, struct bytes samples)
{
	struct liveness_watcher *watcher = (struct liveness_watcher *)stage;

	if (!watcher->is_live && is_fresh(watcher, samples.data)) {
		watcher->is_live = true;
		for (size_t i = 0; i < watcher->count; i++)
			if (source_go_live(&watcher->recordings[i].source))
				return -1;
	}
	return stage_samples(stage->next, samples);
}

struct stage *liveness_watcher_new(struct recording *recordings, size_t count, uint64_t started_ns,
                                   struct stage *next)
{
	static const struct stage_ops ops = { .samples = see_samples };
	struct liveness_watcher *watcher = stage_new(&ops, sizeof(*watcher), next);

	watcher->recordings = recordings;
	watcher->count = count;
	watcher->started_ns = started_ns;
	return &watcher->stage;
}
