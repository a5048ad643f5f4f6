#include "rewrite/waits/wait_sources.h"

#include "base/memory.h"
#include "format/stat.h"
#include "query/event_kind.h"

#define RECORD_WAITS "-e context-switches/period=1/ --switch-events -g"

static bool has_thread_and_time(const struct event *event)
{
	return plan_has(&event->plan, PART_TID) && plan_has(&event->plan, PART_TIME);
}

bool traces_every_hit(const struct event *event)
{
	return event->attr.type == PMU_TRACEPOINT && event->attr.period == 1 &&
	       !(event->attr.flags & ATTR_FREQ) && has_thread_and_time(event);
}

int check_usable(const struct event *event, bool needs_every_hit)
{
	if (!has_thread_and_time(event))
		return fail("%s lacks times or threads; record with `perf record -T`, and strip "
		            "neither",
		            event->name);
	if (needs_every_hit && !traces_every_hit(event))
		return fail(
			"%s has only some of its hits; record without -F and -c, and give other "
			"events their rates as in `-e cpu-clock/freq=999/`",
			event->name);
	return 0;
}

int check_all_cpus(const struct preamble *preamble)
{
	struct cursor counts = { .rest = bytes_from(preamble_feature(preamble, FEATURE_NRCPUS),
		                                    4) };
	struct cpu_list recorded = cpu_map_parse(preamble->facts.cpu_map);
	uint32_t online = cursor_u32(&counts);

	free(recorded.cpus);
	if (recorded.count && recorded.count < online)
		return fail(
			"only %zu of %u CPUs were recorded, and a thread may return on another; "
			"record without -C",
			recorded.count, online);
	return 0;
}

static bool is_system_wide(const struct preamble *preamble)
{
	const uint8_t *threads = preamble->facts.thread_map;

	if (threads)
		return thread_map_count(threads) == 1 && thread_map_tid(threads, 0) == NO_PID;
	/* An old perf wrote no map, but only a command's own events wait for its exec. */
	return !preamble_has_flag(preamble, ATTR_ENABLE_ON_EXEC);
}

/* By its fields, since the event may have been renamed. */
static bool is_sched_switch(const struct wait_sources *sources, const struct event *event)
{
	return event->attr.type == PMU_TRACEPOINT &&
	       tracepoints_find(&sources->fields, event->index, "prev_pid") &&
	       tracepoints_find(&sources->fields, event->index, "prev_state") &&
	       tracepoints_find(&sources->fields, event->index, "next_pid");
}

static bool can_give_switches(const struct wait_sources *sources, const struct event *event)
{
	if (!sources->switch_records)
		return is_sched_switch(sources, event) && traces_every_hit(event) &&
		       plan_has(&event->plan, PART_RAW);
	return has_thread_and_time(event) && (is_sched_switch(sources, event) ||
	                                      (event->attr.type == PMU_SOFTWARE &&
	                                       event->attr.config == SOFTWARE_CONTEXT_SWITCHES));
}

static struct wait_source source_of(const struct wait_sources *sources, const struct event *event,
                                    bool needs_clock)
{
	return (struct wait_source){
		.is_switch = can_give_switches(sources, event),
		.is_clock =
			needs_clock && event_counts_cpu_time(event) && has_thread_and_time(event),
		.leaving = tracepoints_find(&sources->fields, event->index, "prev_pid"),
		.state = tracepoints_find(&sources->fields, event->index, "prev_state"),
		.returning = tracepoints_find(&sources->fields, event->index, "next_pid"),
	};
}

static int fail_for_returns(const struct wait_sources *sources, const struct preamble *preamble,
                            const char *clock)
{
	FOR_EACH_EVENT(event, preamble) {
		bool traces = is_sched_switch(sources, event) && is_system_wide(preamble);

		if ((traces || event->attr.flags & ATTR_CONTEXT_SWITCH) &&
		    check_usable(event, traces))
			return -1;
	}
	return fail("the recording does not say when threads return to a CPU; record with "
	            "`perf record %s" RECORD_WAITS "`",
	            clock);
}

int wait_sources_find(struct wait_sources *sources, const struct preamble *preamble,
                      bool needs_clock)
{
	const char *clock = needs_clock ? "-e cpu-clock " : "";
	bool any_switch = false;

	tracepoints_load(&sources->fields, preamble);
	sources->switch_records = false;
	sources->clock_count = 0;
	sources->by_event =
		alloc_resize(sources->by_event, preamble->event_count, sizeof(*sources->by_event));
	FOR_EACH_EVENT(event, preamble) {
		if (sources->switch_records || !(event->attr.flags & ATTR_CONTEXT_SWITCH))
			continue;
		sources->switch_records = has_thread_and_time(event);
		sources->switch_records_on_dummy =
			sources->switch_records && attr_is_dummy(&event->attr);
	}
	FOR_EACH_EVENT(event, preamble) {
		struct wait_source *source = &sources->by_event[event->index];

		*source = source_of(sources, event, needs_clock);
		any_switch |= source->is_switch;
		sources->clock_count += source->is_clock;
	}
	if (!sources->switch_records && (!any_switch || !is_system_wide(preamble)))
		return fail_for_returns(sources, preamble, clock);
	if (needs_clock && !sources->clock_count)
		return fail(
			"--wall needs cpu-clock or task-clock samples; record with `perf record "
			"%s" RECORD_WAITS "`",
			clock);
	return check_all_cpus(preamble);
}

void wait_sources_free(struct wait_sources *sources)
{
	free(sources->by_event);
	tracepoints_free(&sources->fields);
}
