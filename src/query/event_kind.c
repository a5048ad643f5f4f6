#include "query/event_kind.h"

#include "query/event_pattern.h"

static bool are_core_variants(const struct event *a, const struct event *b)
{
	const char *rest_a = strchr(a->name, '/');
	const char *rest_b = strchr(b->name, '/');

	if (a->attr.type == b->attr.type &&
	    (a->attr.type == PMU_HARDWARE || a->attr.type == PMU_CACHE))
		return a->attr.config != b->attr.config &&
		       (uint32_t)a->attr.config == (uint32_t)b->attr.config &&
		       !((a->attr.flags ^ b->attr.flags) &
		         (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL));
	return rest_a && rest_b && a->attr.type != b->attr.type && names_core_pmu(a->name) &&
	       names_core_pmu(b->name) && !strcmp(rest_a, rest_b);
}

const struct event *event_first_variant(const struct preamble *preamble, const struct event *event)
{
	const struct event *first = preamble->events;

	while (first < event && !are_core_variants(first, event))
		first++;
	return first;
}

bool event_counts_cpu_time(const struct event *event)
{
	return event->attr.type == PMU_SOFTWARE && !event->attr.config1 &&
	       (event->attr.config == SOFTWARE_CPU_CLOCK ||
	        event->attr.config == SOFTWARE_TASK_CLOCK);
}

static bool is_timed_event(const struct attr *attr)
{
	return (attr->type == PMU_SOFTWARE || attr->type == PMU_TRACEPOINT) &&
	       attr->config1 >= TIMES_WAITS && attr->config1 <= TIMES_SYSCALLS;
}

/* The scheduler's sched_stat tracepoints count each hit as the nanoseconds that it reports. */
bool event_counts_time(const struct event *event)
{
	return event_counts_cpu_time(event) || is_timed_event(&event->attr) ||
	       starts_with(event->name, "offcpu-time") ||
	       (event->attr.type == PMU_TRACEPOINT &&
	        starts_with(event->name, "sched:sched_stat_"));
}

bool event_is_wall_clock(const struct event *event)
{
	return is_timed_event(&event->attr) && event->attr.config1 == TIMES_WALL_CLOCK;
}

bool event_is_timed_exactly(const struct event *event)
{
	if (!event_counts_time(event) || event_counts_cpu_time(event) || event_is_wall_clock(event))
		return false;
	return is_timed_event(&event->attr) ||
	       (!(event->attr.flags & ATTR_FREQ) && event->attr.period <= 1);
}
