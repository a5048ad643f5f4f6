#include "query/event_pattern.h"

#include "base/memory.h"
#include "query/set.h"

static size_t without_modifiers(const char *name, size_t length)
{
	const char *colon = memrchr(name, ':', length);

	if (colon && colon + 1 + strspn(colon + 1, "ukhIGHpPSDWebR") >= name + length)
		return (size_t)(colon - name);
	return length;
}

bool names_core_pmu(const char *name)
{
	return starts_with(name, "cpu/") || starts_with(name, "cpu_") ||
	       starts_with(name, "armv") || starts_with(name, "apple_");
}

/* Without its modifiers and its kind of core. */
static struct bytes event_base_name(const char *name)
{
	const char *opening = strchr(name, '/');
	const char *closing = strrchr(name, '/');

	if (opening == closing)
		return bytes_at(name, without_modifiers(name, strlen(name)));
	if (names_core_pmu(name))
		return bytes_at(opening + 1,
		                without_modifiers(opening + 1, (size_t)(closing - opening - 1)));
	return bytes_at(name, (size_t)(closing + 1 - name));
}

static bool is_index_of(const struct event *event, const char *pattern)
{
	char *end;

	return pattern[0] == '#' && pattern[1] >= '0' && pattern[1] <= '9' &&
	       strtoull(pattern + 1, &end, 10) == event->index && !*end;
}

/* In cycles/period=1000/ the terms follow the name. */
static bool matches_loosely(const struct event *event, const char *pattern)
{
	return bytes_equal(event_base_name(event->name), bytes_of_string(pattern)) ||
	       (starts_with(event->name, pattern) && event->name[strlen(pattern)] == '/' &&
	        strchr(event->name, '='));
}

size_t events_match(const struct preamble *preamble, const char *pattern, bool *chosen)
{
	size_t count = 0;

	for (int loosely = 0; loosely <= 1 && !count; loosely++) {
		FOR_EACH_EVENT(event, preamble) {
			if (loosely ? matches_loosely(event, pattern)
			            : is_index_of(event, pattern) ||
			                      pattern_matches(pattern, event->name)) {
				chosen[event->index] = true;
				count++;
			}
		}
	}
	return count;
}

int fail_for_event(const struct preamble *preamble, const char *pattern)
{
	char *names = preamble_event_names(preamble);

	error_set("no event matches '%s'; the events are: %s", pattern, names);
	free(names);
	return -1;
}
