#include "stream/raw_fields.h"

#include "base/memory.h"
#include "format/tracing_data.h"

void tracepoints_load(struct tracepoints *tracepoints, const struct preamble *preamble)
{
	struct tracing tracing;

	tracepoints_free(tracepoints);
	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	tracepoints->by_event = alloc_zeroed(preamble->event_count, sizeof(*tracepoints->by_event));
	tracepoints->event_count = preamble->event_count;
	tracepoints->big_endian = tracing.big_endian;
	FOR_EACH_EVENT(event, preamble) {
		const struct tracepoint *tracepoint = tracing_find(&tracing, event->attr.config);

		if (event->attr.type == PMU_TRACEPOINT && tracepoint &&
		    plan_has(&event->plan, PART_RAW))
			tracepoints->by_event[event->index] =
				tracepoint_fields_parse(tracepoint->format);
	}
	tracing_free(&tracing);
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	for (size_t event = 0; event < tracepoints->event_count; event++)
		tracepoint_fields_free(&tracepoints->by_event[event]);
	free(tracepoints->by_event);
	*tracepoints = (struct tracepoints){ 0 };
}

const struct tracepoint_field *tracepoints_find(const struct tracepoints *tracepoints, size_t event,
                                                const char *name)
{
	const struct tracepoint_fields *fields = &tracepoints->by_event[event];

	for (size_t i = 0; i < fields->count; i++)
		if (!strcmp(fields->all[i].name, name))
			return &fields->all[i];
	return NULL;
}
