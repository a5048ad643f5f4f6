#include "query/sole_event.h"

#include "base/memory.h"
#include "query/event_kind.h"
#include "query/event_pattern.h"

int sole_event_describe(struct profile *profile, const char *pattern)
{
	const struct preamble *preamble = profile->stage.in;
	bool *chosen = alloc_zeroed(preamble->event_count, sizeof(*chosen));
	size_t matches = events_match(preamble, pattern ? pattern : "*", chosen);

	/* An event that is renamed in mid-stream stays as it was chosen. */
	for (size_t i = 0; i < preamble->event_count; i++)
		if (!profile->events[i].samples)
			profile->events[i].ignored = !chosen[i];
	free(chosen);
	return matches ? 0 : fail_for_event(preamble, pattern);
}

int sole_event_check(const struct profile *profile, const char *pattern)
{
	const struct event *first = NULL;
	struct buffer names = { 0 };
	bool several = false;

	FOR_EACH_EVENT(event, profile->stage.in) {
		if (profile->events[event->index].ignored || !profile->events[event->index].samples)
			continue;
		several =
			several || (first && event_first_variant(profile->stage.in, first) !=
		                                     event_first_variant(profile->stage.in, event));
		buffer_printf(&names, "%s%s (#%u)", first ? ", " : "", event->name, event->index);
		first = first ? first : event;
	}
	if (several)
		error_set("several events have samples, and are never added together; choose one "
		          "with -e: %s",
		          buffer_string(&names));
	else if (!first)
		note("there are no samples%s", pattern ? " of that event" : "");
	buffer_free(&names);
	return several ? -1 : 0;
}
