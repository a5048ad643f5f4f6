#include "rewrite/waits/capture_times.h"

#include "base/memory.h"
#include "rewrite/merge/manifest.h"
#include "stream/locate.h"

void capture_times_init(struct capture_times *captures, const struct preamble *preamble)
{
	struct manifest manifest;

	if (!manifest_read(preamble, &manifest))
		return;
	for (size_t i = 0; manifest.count > 1 && i < manifest.count; i++)
		*APPEND(captures->all, captures->count) =
			(struct capture_time){ .first_id = manifest.entries[i].first_id };
	free(manifest.entries);
	FOR_EACH_EVENT(event, preamble)
		for (size_t at = 0; at < event->ids.size; at += 8)
			captures->last_id = MAX(captures->last_id, load64(event->ids.data + at));
}

void capture_times_free(struct capture_times *captures)
{
	free(captures->all);
}

void capture_times_see(struct capture_times *captures, const struct preamble *preamble,
                       const uint8_t *record, uint64_t time)
{
	uint64_t id = record_id(preamble, record);
	size_t place = count_up_to(captures->all, captures->count, sizeof(*captures->all), id);
	struct capture_time *capture;

	/* A later id is that of an added event. */
	if (!place || id > captures->last_id)
		return;
	captures->current = (uint32_t)(place - 1);
	capture = &captures->all[captures->current];
	capture->last = MAX(capture->last, time);
}
