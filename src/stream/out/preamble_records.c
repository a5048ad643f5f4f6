#include "stream/out/preamble_records.h"

#include "base/memory.h"
#include "format/bodies.h"

/*
 * perf 6.3 to 6.5 look for the ids after an attr of their own size, and abort when they miss one.
 * Only a pipe that passes through untouched keeps the smaller attrs of perf 6.1.
 */
static size_t piped_attr_size(const struct preamble *preamble, const struct event *event)
{
	bool untouched = !preamble->is_copy && !preamble->origin.file_mode;

	if (untouched && event->attr.size == ATTR_SIZE_BASE)
		return ATTR_SIZE_BASE;
	return align_up(MAX(event->attr.size, ATTR_SIZE_OF_6_3), 8);
}

static size_t listed_attr_size(const struct preamble *preamble, const struct event *event)
{
	(void)preamble;
	return align_up(MAX(event->attr.size, ATTR_SIZE_BASE), 8);
}

typedef size_t attr_sizer(const struct preamble *preamble, const struct event *event);

static int send_attr(const struct event *event, size_t size, struct buffer *record,
                     struct stage *to)
{
	record->size = 0;
	record_begin(record, RECORD_ATTR, 0);
	event_add_attr(event, size, record);
	buffer_add(record, bytes_at(event->ids.data,
	                            MIN(event->ids.size, RECORD_ALIGNED_MAX - record->size)));
	return stage_record(to, record_end(record, 0));
}

static bool is_news(const struct feature *feature, const struct preamble *before)
{
	if (!before)
		return true;
	return (feature->id == FEATURE_EVENT_DESC || feature->id == FEATURE_GROUP_DESC) &&
	       !bytes_equal(buffer_bytes(&feature->body), preamble_feature(before, feature->id));
}

static int send_feature(uint64_t id, struct bytes body, struct buffer *record, struct stage *to)
{
	record->size = 0;
	return stage_record(to, feature_record_build(record, id, body));
}

static int send_features(const struct preamble *now, const struct preamble *before,
                         struct buffer *record, struct stage *to)
{
	for (size_t i = 0; i < now->feature_count; i++) {
		const struct feature *feature = &now->features[i];
		size_t size = feature->body.size;

		/* An empty one would be taken for the end marker. */
		if (size && size <= FEATURE_PIPE_MAX && is_news(feature, before) &&
		    send_feature(feature->id, buffer_bytes(&feature->body), record, to))
			return -1;
	}
	return !before && now->end_marker
	               ? send_feature(now->end_marker, bytes_at(NULL, 0), record, to)
	               : 0;
}

static int send_tracing(const struct preamble *now, struct buffer *record, struct stage *to)
{
	static const uint8_t zeros[8];
	size_t padding = -now->tracing.size % 8;

	record->size = 0;
	record_begin(record, RECORD_TRACING_DATA, 0);
	buffer_add_number(record, now->long_tracing_header ? 8 : 4, now->tracing.size + padding);
	store(record->data + 6, 2, record->size);
	if (stage_record(to, record->data) || stage_payload(to, buffer_bytes(&now->tracing)))
		return -1;
	return stage_payload(to, bytes_at(zeros, padding));
}

const uint8_t *name_update_build(struct buffer *out, const struct event *event)
{
	return update_build(out, UPDATE_NAME, event_first_id(event), bytes_of_string(event->name));
}

bool name_is_unannounced(const struct event *event, const struct preamble *before)
{
	const struct event *old =
		before && event->index < before->event_count ? &before->events[event->index] : NULL;

	return event->announce_name &&
	       !(old && old->announce_name && !strcmp(old->name, event->name));
}

/* A reader may void EVENT_DESC, and a large one cannot be sent. */
static bool needs_name_update(const struct preamble *now, const struct event *event)
{
	bool undescribed = preamble_feature(now, FEATURE_EVENT_DESC).size > FEATURE_PIPE_MAX;

	return event->name_source == NAME_FROM_DESCRIPTOR &&
	       (now->origin.file_mode || undescribed) && (!event->index || event->ids.size);
}

static int send_all(const struct preamble *now, const struct preamble *before,
                    attr_sizer *attr_size, struct stage *to)
{
	size_t known = before ? before->event_count : 0;
	bool new_tracepoint = false;
	struct buffer record = { 0 };
	bool features_first =
		now->features_first && !preamble_feature(now, FEATURE_GROUP_DESC).data;
	int status = features_first ? send_features(now, before, &record, to) : 0;

	for (size_t i = known; i < now->event_count && !status; i++) {
		new_tracepoint |= now->events[i].attr.type == PMU_TRACEPOINT;
		status = send_attr(&now->events[i], attr_size(now, &now->events[i]), &record, to);
	}
	if (!status && !features_first)
		status = send_features(now, before, &record, to);
	/* Counts need none, and `perf stat report` cannot read past it. */
	if (!status && now->tracing.size && preamble_samples_tracepoints(now) &&
	    (!before || new_tracepoint || before->tracing.size != now->tracing.size))
		status = send_tracing(now, &record, to);
	FOR_EACH_EVENT(event, now) {
		record.size = 0;
		if (!status && (name_is_unannounced(event, before) ||
		                (event->index >= known && needs_name_update(now, event))))
			status = stage_record(to, name_update_build(&record, event));
	}
	buffer_free(&record);
	return status;
}

int preamble_send(const struct preamble *now, const struct preamble *before, struct stage *to)
{
	return send_all(now, before, piped_attr_size, to);
}

int preamble_list(const struct preamble *now, const struct preamble *before, struct stage *to)
{
	return send_all(now, before, listed_attr_size, to);
}
