#include "stream/group_watch.h"

#include "base/memory.h"
#include "format/reading.h"
#include "stream/locate.h"

void group_watch_describe(struct group_watch *watch, const struct preamble *preamble)
{
	while (watch->event_count < preamble->event_count)
		*APPEND(watch->has_samples, watch->event_count) = false;
	watch->leaders_waiting = 0;
	FOR_EACH_EVENT(event, preamble)
		watch->leaders_waiting +=
			event->group_size > 1 && !watch->has_samples[event->index];
}

static void see(struct group_watch *watch, const struct event *event)
{
	if (!event || watch->has_samples[event->index])
		return;
	watch->has_samples[event->index] = true;
	watch->leaders_waiting -= event->group_size > 1;
}

/* To perf, a sample that reads counters is a sample of each one that has counted something. */
static void see_readings(struct group_watch *watch, const struct preamble *preamble,
                         const struct sample_plan *plan, const uint8_t *sample)
{
	for (size_t i = 0; i < readings_count(plan->read_format, sample + plan->fixed_size); i++) {
		struct reading_offsets at = reading_locate(plan->read_format, i, plan->fixed_size);

		if (load64(sample + at.value))
			see(watch, id_owner(preamble, load64(sample + at.id)));
	}
}

void group_watch_samples(struct group_watch *watch, const struct preamble *preamble,
                         struct bytes samples)
{
	if (!watch->leaders_waiting)
		return;
	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(preamble, sample);

		if (plan_has(&event->plan, PART_READ) && event->plan.read_format & READ_ID)
			see_readings(watch, preamble, &event->plan, sample);
		else
			see(watch, event);
	}
}

bool group_is_hidden(const struct group_watch *watch, const struct event *event)
{
	for (uint32_t member = 1; member < event->group_size; member++)
		if (event->index + member < watch->event_count &&
		    watch->has_samples[event->index + member])
			return !watch->has_samples[event->index];
	return false;
}

void group_watch_free(struct group_watch *watch)
{
	free(watch->has_samples);
}
