#include "stream/in/collector.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "format/layout.h"
#include "format/swap.h"
#include "format/tracing_data.h"
#include "stream/in/draft.h"

#include <inttypes.h>

/* A system-wide recording opens with every process's maps. Events' names come before those. */
enum { HELD_KERNEL_BYTES_MAX = 512 * KIB };

struct preamble *collector_draft(struct collector *collector)
{
	const struct preamble *late = collector->late_features;

	if (collector->draft)
		return collector->draft;
	collector->draft =
		collector->published ? preamble_copy(collector->published) : preamble_new();
	collector->draft_is_sealed = true;
	for (size_t i = 0; late && i < late->feature_count; i++)
		preamble_set_feature(collector->draft, late->features[i].id,
		                     buffer_bytes(&late->features[i].body));
	return collector->draft;
}

const struct preamble *collector_current(struct collector *collector)
{
	if (collector->published && !collector->draft)
		return collector->published;
	collector_draft(collector);
	if (!collector->draft_is_sealed) {
		preamble_seal(collector->draft);
		collector->descriptions++;
	}
	collector->draft_is_sealed = true;
	return collector->draft;
}

static int over_limit(struct collector *collector, const char *what, size_t limit)
{
	return damage_fatal(collector->damage, collector->damage->source->offset,
	                    "more than %zu %s, which is the limit", limit, what);
}

static int check_descriptions(struct collector *collector)
{
	if (collector->descriptions <= LATE_DESCRIPTIONS_MAX)
		return 0;
	return over_limit(collector, "descriptions between the records", LATE_DESCRIPTIONS_MAX);
}

static int count_ids(struct collector *collector, size_t more)
{
	if (collector->id_count + more > ID_COUNT_MAX)
		return over_limit(collector, "ids", ID_COUNT_MAX);
	collector->id_count += more;
	return 0;
}

int collector_add_event(struct collector *collector, struct bytes attr, struct bytes ids)
{
	struct preamble *draft = collector_draft(collector);

	if (draft->event_count == EVENT_COUNT_MAX)
		return over_limit(collector, "events", EVENT_COUNT_MAX);
	if (attr.size > ATTR_SIZE_MAX)
		return over_limit(collector, "bytes in an attr", ATTR_SIZE_MAX);
	if (count_ids(collector, ids.size / 8) || check_descriptions(collector))
		return -1;
	preamble_add_event(draft, attr, ids);
	collector->draft_is_sealed = false;
	return 0;
}

int collector_add_id(struct collector *collector, size_t event_index, uint64_t id)
{
	if (count_ids(collector, 1))
		return -1;
	buffer_add_u64(&collector_draft(collector)->events[event_index].ids, id);
	collector->draft_is_sealed = false;
	return 0;
}

static int take_attr(struct collector *collector, const uint8_t *record)
{
	struct bytes body = bytes_from(record_bytes(record), RECORD_HEADER_SIZE);
	struct bytes attr = bytes_at(body.data, attr_record_size(record));
	struct bytes ids = bytes_from(body, attr.size);

	if (collector->events_repeat &&
	    (ids.size < 8 || id_owner(collector_current(collector), load64(ids.data))))
		return 0;
	if (load32(attr.data) == PMU_TRACEPOINT && !collector->published &&
	    collector_draft(collector)->tracing.size && !collector->events_repeat &&
	    damage_repaired(collector->damage,
	                    "the tracing data comes before its tracepoint's attr"))
		return -1;
	return collector_add_event(collector, attr, ids);
}

/* No record depends on a feature, so one that cannot be used is no reason to stop. */
static bool accept_feature(struct collector *collector, uint64_t id, struct buffer *body)
{
	const struct preamble *known = collector->draft ? collector->draft : collector->published;
	const char *input = collector->damage->source->name;

	if (collector->big_endian &&
	    !swap_feature(id, body->data, body->size, preamble_cpu_count(known))) {
		note("%s: left out feature %" PRIu64 ", whose byte order cannot be changed", input,
		     id);
		return false;
	}
	if (!body->size || feature_walk(id, buffer_bytes(body), NULL))
		return true;
	note("%s: left out the feature %s, which is shorter than its fields say", input,
	     feature_name(id));
	return false;
}

/* perf cannot parse the others when they are empty, or the file writer makes them anew. */
static bool may_be_empty(uint64_t id)
{
	return !feature_name(id) || id == FEATURE_BRANCH_STACK || is_foreign_feature(id);
}

void collector_add_feature(struct collector *collector, uint64_t id, struct buffer *body)
{
	struct preamble *draft = collector_draft(collector);

	if (!accept_feature(collector, id, body))
		return;
	/* perf stat record writes one of zeros, for which perf 7.2 refuses the file. */
	if (id == FEATURE_COMPRESSED)
		draft->origin.compressed |= body->size >= 8 && load32(body->data + 4);
	else if (id == FEATURE_DIR_FORMAT)
		draft->origin.directory = true;
	else if (body->size || may_be_empty(id))
		preamble_set_feature(draft, id, buffer_bytes(body));
}

int collector_add_tracing(struct collector *collector, struct bytes data)
{
	struct buffer *known = &collector_draft(collector)->tracing;
	struct tracing tracing;
	bool sound = tracing_parse(data, &tracing) && data.size - tracing.size < 8;

	if (sound && known->size)
		tracing_add(known, tracing.tracepoints, tracing.count);
	else if (sound)
		buffer_set(known, bytes_at(data.data, tracing.size));
	tracing_free(&tracing);
	if (known->size > FEATURE_SIZE_MAX) {
		known->size = 0;
		return fail("more than %d bytes of tracing data, which is the limit",
		            FEATURE_SIZE_MAX);
	}
	return sound ? 0 : fail("the tracing data is malformed");
}

static int pass_late_feature(struct collector *collector, uint64_t id, struct buffer *body)
{
	struct buffer record = { 0 };
	int status;

	if (!accept_feature(collector, id, body))
		return 0;
	if (collector_publish(collector))
		return -1;
	if (!collector->late_features)
		collector->late_features = preamble_new();
	preamble_set_feature(collector->late_features, id, buffer_bytes(body));
	status = stage_record(collector->to, feature_record_build(&record, id, buffer_bytes(body)));
	buffer_free(&record);
	return status;
}

static int take_feature(struct collector *collector, const uint8_t *record)
{
	uint64_t id = feature_record_id(record);
	bool is_late = collector->published;
	struct buffer body = { 0 };
	int status = 0;

	if (!feature_record_body(record).size) {
		if (!is_late && id >= FEATURE_END_OF_6)
			collector_draft(collector)->end_marker = id;
		return 0;
	}
	if (id <= FEATURE_BUILD_ID || id == FEATURE_AUXTRACE || id == FEATURE_DIR_FORMAT ||
	    id >= FEATURE_LIMIT)
		return damage_repaired(collector->damage,
		                       "a feature that perf cannot read from a record is left out");
	if (!is_late && !collector_draft(collector)->event_count)
		collector->draft->features_first = true;
	buffer_set(&body, feature_record_body(record));
	if (is_late && id != FEATURE_EVENT_DESC && id != FEATURE_GROUP_DESC &&
	    id != FEATURE_COMPRESSED)
		status = pass_late_feature(collector, id, &body);
	else
		collector_add_feature(collector, id, &body);
	buffer_free(&body);
	return status;
}

static void take_name(struct collector *collector, const uint8_t *record)
{
	const struct event *known = record_event(collector_current(collector), record);
	struct event *event;

	if (collector->published && known->name && strcmp(known->name, update_text(record)) == 0)
		return;
	event = &collector_draft(collector)->events[known->index];
	replace_string(&event->name, copy_substring(update_text(record), EVENT_NAME_MAX));
	event->name_source = NAME_FROM_UPDATE;
}

static int discard_draft(struct collector *collector)
{
	preamble_free(collector->draft);
	collector->draft = NULL;
	collector->held.size = 0;
	return damage_fatal(collector->damage, collector->damage->source->offset, "%s",
	                    error_message());
}

int collector_publish(struct collector *collector)
{
	struct preamble *before = collector->owned;
	struct bytes held = buffer_bytes(&collector->held);
	int status;

	if (!collector->draft)
		return 0;
	if (draft_validate(collector_current(collector), collector->published, held))
		return discard_draft(collector);
	if (draft_complete(collector->draft, !collector->published, collector->damage))
		return -1;
	FOR_EACH_RECORD(record, held)
		facts_learn(&collector->draft->facts, record);

	collector->published = collector->owned = collector->draft;
	collector->draft = NULL;
	collector->descriptions++;
	status = stage_describe(collector->to, collector->published);
	status = status ? status : stage_records(collector->to, held);
	preamble_free(before);
	buffer_free(&collector->held);
	return status ? status : check_descriptions(collector);
}

static bool must_hold(struct collector *collector, const uint8_t *record)
{
	if (collector->published)
		return false;
	if (!collector_draft(collector)->event_count)
		return true;
	if (is_kernel_record(record))
		collector->held_kernel_bytes += record_size(record);
	return !ends_opening(record_type(record)) &&
	       collector->held_kernel_bytes <= HELD_KERNEL_BYTES_MAX &&
	       collector->held.size <= FEATURE_SIZE_MAX;
}

int collector_take(struct collector *collector, const uint8_t *record)
{
	if (record_type(record) == RECORD_ATTR)
		return take_attr(collector, record);
	if (record_type(record) == RECORD_FEATURE)
		return take_feature(collector, record);
	if (is_update(record, UPDATE_NAME))
		take_name(collector, record);
	if (!must_hold(collector, record))
		return collector_publish(collector)
		               ? -1
		               : stage_records(collector->to, record_bytes(record));
	if (collector->held.size > FEATURE_SIZE_MAX)
		return over_limit(collector, "bytes before the first event", FEATURE_SIZE_MAX);
	buffer_add(&collector->held, record_bytes(record));
	return 0;
}

void collector_free(struct collector *collector)
{
	preamble_free(collector->owned);
	preamble_free(collector->draft);
	preamble_free(collector->late_features);
	buffer_free(&collector->held);
}
