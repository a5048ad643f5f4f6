/* A preamble as the records by which pipe mode describes a recording. */
#pragma once

#include "stream/stage.h"

enum { ATTR_SIZE_OF_6_3 = 136 };

/* What one ATTR record can list. */
static inline bool event_fits_pipe(const struct event *event)
{
	size_t attr_size =
		event->attr.size > ATTR_SIZE_OF_6_3 ? event->attr.size : ATTR_SIZE_OF_6_3;

	return RECORD_HEADER_SIZE + attr_size + event->ids.size <= RECORD_ALIGNED_MAX;
}

/*
 * Sends what is new in `now` as pipe mode's records, for a stage that takes ATTR,
 * FEATURE and TRACING_DATA as well. `before` may be NULL.
 */
int preamble_send(const struct preamble *now, const struct preamble *before, struct stage *to);

/* The same for a stage that only shows them, so attrs do not grow for perf 6.3's sake. */
int preamble_list(const struct preamble *now, const struct preamble *before, struct stage *to);

/* Adds the EVENT_UPDATE for an event's name. */
const uint8_t *name_update_build(struct buffer *out, const struct event *event);

/* Whether a tool has asked for that, and it has not been done since. */
bool name_is_unannounced(const struct event *event, const struct preamble *before);
