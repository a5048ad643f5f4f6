#include "rewrite/rounds/run_times.h"

#include "base/memory.h"
#include "format/bodies.h"

struct thread_times {
	bool exited;
	uint64_t enabled[]; /* by event */
};

static bool needs_hardware(const struct event *event)
{
	return event->attr.type != PMU_SOFTWARE && event->attr.type != PMU_TRACEPOINT;
}

void run_times_describe(struct run_times *times, const struct preamble *preamble)
{
	times->event_count = preamble->event_count;
	times->can_share_hardware = alloc_zeroed(preamble->event_count, sizeof(bool));
	/* A group runs as a whole, or not at all. */
	for (size_t leader = 0, end; leader < preamble->event_count; leader = end) {
		bool any = false;

		end = leader + MAX(preamble->events[leader].group_size, 1);
		for (size_t i = leader; i < end; i++)
			any |= needs_hardware(&preamble->events[i]);
		for (size_t i = leader; i < end; i++)
			times->can_share_hardware[i] = any;
	}
}

void run_times_free(struct run_times *times)
{
	free(times->can_share_hardware);
	table_clear(&times->threads, NULL);
}

static struct thread_times *times_of(struct run_times *times, uint32_t tid)
{
	return table_obtain(&times->threads, BYTES_OF(tid),
	                    sizeof(struct thread_times) + times->event_count * sizeof(uint64_t));
}

static void forget_if_exited(struct run_times *times, uint32_t tid)
{
	struct thread_times *thread = table_find(&times->threads, BYTES_OF(tid));

	if (thread && thread->exited)
		table_remove(&times->threads, thread);
}

void run_times_update(struct run_times *times, const uint8_t *record)
{
	if (record_type(record) == RECORD_FORK) {
		forget_if_exited(times, task_parse(record).tid);
	} else if (record_type(record) == RECORD_EXIT) {
		/* Its READ records are still to come. */
		times_of(times, task_parse(record).tid)->exited = true;
		forget_if_exited(times, exits_add(&times->exits, task_parse(record).tid));
	}
}

uint64_t run_times_enabled(struct run_times *times, const struct increase *reading, uint32_t tid)
{
	uint64_t *known;
	uint64_t more;

	if (!times->can_share_hardware[reading->event->index])
		return reading->delta.running;
	known = &times_of(times, tid)->enabled[reading->event->index];
	more = reading->reading.enabled - MIN(reading->reading.enabled, *known);
	*known += more;
	return more;
}
