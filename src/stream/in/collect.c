/* Gathers the records that describe a recording into its preamble, and says when it is complete. */
#include "base/memory.h"
#include "format/bodies.h"
#include "format/layout.h"
#include "format/swap.h"
#include "format/tracing_data.h"
#include "stream/descriptors.h"
#include "stream/in/internal.h"

#include <inttypes.h>

/* A system-wide recording starts with every process's maps. Names come before those. */
enum { STARTUP_MAX = 512 * KIB };

struct preamble *collect_draft(struct reader *reader)
{
	if (!reader->draft) {
		reader->draft =
			reader->published ? preamble_copy(reader->published) : preamble_new();
		reader->draft_sealed = true;
	}
	return reader->draft;
}

const struct preamble *collect_current(struct reader *reader)
{
	if (!reader->draft)
		return reader->published;
	if (!reader->draft_sealed) {
		preamble_seal(reader->draft);
		reader->descriptions++;
	}
	reader->draft_sealed = true;
	return reader->draft;
}

int collect_flaw(struct reader *reader, const char *what)
{
	if (reader->options.strict)
		return reader_fail(reader, reader->source->offset, "%s", what);
	if (!reader->damage && (reader->options.salvage || !reader->early_end))
		note("%s: repaired: %s", reader->source->name, what);
	return 0;
}

static int over_limit(struct reader *reader, const char *what, size_t limit)
{
	return reader_fail(reader, reader->source->offset, "more than %zu %s, which is the limit",
	                   limit, what);
}

int collect_event(struct reader *reader, struct bytes attr, struct bytes ids)
{
	struct preamble *draft = collect_draft(reader);

	if (draft->event_count == EVENT_COUNT_MAX)
		return over_limit(reader, "events", EVENT_COUNT_MAX);
	if (attr.size > ATTR_SIZE_MAX)
		return over_limit(reader, "bytes in an attr", ATTR_SIZE_MAX);
	if (reader->id_count + ids.size / 8 > ID_COUNT_MAX)
		return over_limit(reader, "ids", ID_COUNT_MAX);
	if (reader->descriptions > LATE_DESCRIPTIONS_MAX)
		return over_limit(reader, "descriptions between the records",
		                  LATE_DESCRIPTIONS_MAX);
	reader->id_count += ids.size / 8;
	preamble_add_event(draft, attr, ids);
	reader->draft_sealed = false;
	return 0;
}

static int collect_attr_record(struct reader *reader, const uint8_t *record)
{
	struct bytes body = bytes_from(record_bytes(record), RECORD_HEADER_SIZE);
	struct bytes attr = bytes_at(body.data, attr_record_size(record));
	struct bytes ids = bytes_from(body, attr.size);

	if (reader->preamble_repeats &&
	    (ids.size < 8 || id_owner(collect_current(reader), load64(ids.data))))
		return 0;
	if (load32(attr.data) == PMU_TRACEPOINT && !reader->published &&
	    reader->draft->tracing.size && !reader->preamble_repeats &&
	    collect_flaw(reader, "the tracing data comes before its tracepoint's attr"))
		return -1;
	return collect_event(reader, attr, ids);
}

static bool feature_is_sound(struct reader *reader, uint64_t id, struct buffer *body)
{
	const struct preamble *known = reader->draft ? reader->draft : reader->published;

	if (reader->big_endian &&
	    !swap_feature(id, body->data, body->size, preamble_cpu_count(known))) {
		note("%s: left out feature %" PRIu64 ", whose byte order cannot be changed",
		     reader->source->name, id);
		return false;
	}
	if (!body->size || feature_walk(id, buffer_bytes(body), NULL))
		return true;
	error_set("the feature %s is shorter than its fields say", feature_name(id));
	reader_fail_salvageable(reader, reader->source->offset, error_message());
	return false;
}

int collect_feature(struct reader *reader, uint64_t id, struct buffer *body)
{
	struct preamble *draft = collect_draft(reader);

	if (!feature_is_sound(reader, id, body))
		return reader->damage ? -1 : 0;
	if (id == FEATURE_COMPRESSED && body->size >= 8 && load32(body->data + 4))
		draft->origin.compressed = true;
	else if (id == FEATURE_DIR_FORMAT)
		draft->origin.directory = true;
	/* Those that are empty by design come back in a file. Any other derails perf's parser. */
	else if (body->size || !feature_name(id))
		preamble_set_feature(draft, id, buffer_bytes(body));
	return 0;
}

int collect_tracing(struct reader *reader, struct bytes data)
{
	struct buffer *known = &collect_draft(reader)->tracing;
	struct tracing tracing;
	bool sound = tracing_parse(data, &tracing) && data.size - tracing.size < 8;

	if (sound && known->size)
		tracing_add(known, tracing.tracepoints, tracing.count);
	else if (sound)
		buffer_set(known, bytes_at(data.data, tracing.size));
	tracing_free(&tracing);
	if (known->size > FEATURE_SIZE_MAX) {
		known->size = 0;
		return over_limit(reader, "bytes of tracing data", FEATURE_SIZE_MAX);
	}
	return sound ? 0
	             : reader_fail_salvageable(reader, reader->source->offset,
	                                       "the tracing data is malformed");
}

/* One that only adds to what is known, such as new clock data, travels on as a record. */
static int pass_late_feature(struct reader *reader, uint64_t id, struct buffer *body)
{
	struct buffer record = { 0 };
	int status;

	if (!feature_is_sound(reader, id, body))
		return reader->damage ? -1 : 0;
	status = collect_publish(reader);
	if (!status) {
		preamble_set_feature(reader->published, id, buffer_bytes(body));
		status = stage_record(reader->to,
		                      feature_record_build(&record, id, buffer_bytes(body)));
	}
	buffer_free(&record);
	return status;
}

static int collect_feature_record(struct reader *reader, const uint8_t *record)
{
	uint64_t id = feature_record_id(record);
	struct buffer body = { 0 };
	int status;

	if (!feature_record_body(record).size) {
		if (!reader->published && id >= FEATURE_END_OF_6)
			reader->draft->end_marker = id;
		return 0;
	}
	if (id <= FEATURE_BUILD_ID || id == FEATURE_AUXTRACE || id == FEATURE_DIR_FORMAT ||
	    id >= FEATURE_LIMIT)
		return collect_flaw(reader,
		                    "a feature that perf cannot read from a record is left out");
	if (!reader->published && !reader->draft->event_count)
		reader->draft->features_first = true;
	buffer_set(&body, feature_record_body(record));
	if (reader->published && id != FEATURE_EVENT_DESC && id != FEATURE_GROUP_DESC &&
	    id != FEATURE_COMPRESSED)
		status = pass_late_feature(reader, id, &body);
	else
		status = collect_feature(reader, id, &body);
	buffer_free(&body);
	return status;
}

static void collect_name(struct reader *reader, const uint8_t *record)
{
	const struct event *known = record_event(collect_current(reader), record);
	struct event *event;

	if (reader->published && known->name && strcmp(known->name, update_text(record)) == 0)
		return;
	event = &collect_draft(reader)->events[known->index];
	replace_string(&event->name, copy_substring(update_text(record), EVENT_NAME_MAX));
	event->name_source = NAME_FROM_UPDATE;
}

/* perf finds every sample's id where the first event has it. */
static bool ids_line_up(const struct preamble *preamble)
{
	bool sampled = false;
	bool lined_up = preamble->id_offset;

	FOR_EACH_EVENT(event, preamble) {
		sampled |= event->plan.count != 0;
		lined_up &= plan_id_offset(&event->plan) == preamble->id_offset;
	}
	return preamble->event_count == 1 || !sampled || lined_up;
}

static bool takes_over_ids(const struct preamble *draft, const struct preamble *published)
{
	FOR_EACH_EVENT(event, published)
		for (size_t at = 0; at < event->ids.size; at += 8)
			if (id_owner(draft, load64(event->ids.data + at))->index >=
			    published->event_count)
				return true;
	return false;
}

/* The records that are held were vetted by the events known at the time. */
static const char *vet_events(struct reader *reader)
{
	const struct preamble *draft = reader->draft;
	const char *problem = NULL;

	if (!ids_line_up(draft))
		return "the events have no id in one same place, so their samples cannot be told "
		       "apart";
	if (reader->published)
		return takes_over_ids(draft, reader->published)
		               ? "a late event lists an earlier one's id"
		               : NULL;
	FOR_EACH_RECORD(record, reader->held)
		problem = problem ? problem : vet_native_record(draft, record);
	return problem;
}

static void complete_draft(struct reader *reader)
{
	struct preamble *draft = reader->draft;
	bool newer_features = false;
	bool names_fit = descriptors_read_names(draft);
	bool groups_fit = descriptors_read_groups(draft);

	if (!names_fit)
		collect_flaw(reader, "EVENT_DESC is stale: it does not match the events");
	if (!groups_fit)
		collect_flaw(reader, "GROUP_DESC is stale: it does not fit the events");
	/* In a file perf wants it even for mere counts, though `perf stat record` writes none. */
	if ((draft->origin.file_mode || preamble_samples_tracepoints(draft)) &&
	    descriptors_complete_tracing(draft))
		collect_flaw(reader,
		             "the tracing data is missing, so a tracepoint's fields are unknown");
	descriptors_derive_names(draft);
	if (!reader->published || !names_fit || !groups_fit)
		descriptors_refresh(draft);

	/* An end marker that a reader does not expect stops it, and none at all suits every one. */
	for (size_t i = 0; i < draft->feature_count; i++)
		newer_features |= draft->features[i].id >= FEATURE_END_OF_6;
	if (newer_features != (draft->end_marker > FEATURE_END_OF_6))
		draft->end_marker = 0;
}

int collect_publish(struct reader *reader)
{
	struct preamble *before = reader->published;
	const char *problem;
	int status;

	if (!reader->draft)
		return 0;
	collect_current(reader);
	problem = vet_events(reader);
	if (problem) {
		reader_fail(reader, reader->source->offset, "%s", problem);
		preamble_free(reader->draft);
		reader->held.size = 0;
		reader->draft = before ? NULL : preamble_new();
		return -1;
	}
	FOR_EACH_RECORD(record, reader->held)
		facts_learn(&reader->draft->facts, record);
	complete_draft(reader);
	reader->published = reader->draft;
	reader->draft = NULL;
	status = stage_describe(reader->to, reader->published);
	if (!status && !before)
		status = stage_records(reader->to, buffer_bytes(&reader->held));
	buffer_free(&reader->held);
	preamble_free(before);
	if (status) {
		/* A stage's refusal must not pass for damage, after which the output is finished.
		 */
		if (reader->damage)
			error_set("%s", reader->damage);
		replace_string(&reader->damage, NULL);
		return -1;
	}
	if (++reader->descriptions > LATE_DESCRIPTIONS_MAX)
		return over_limit(reader, "descriptions between the records",
		                  LATE_DESCRIPTIONS_MAX);
	return reader->damage ? -1 : 0;
}

static bool ends_startup(struct reader *reader, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (is_kernel_record(record))
		reader->kernel_bytes_held += record_size(record);
	return ends_opening(type) || reader->kernel_bytes_held > STARTUP_MAX ||
	       reader->held.size > FEATURE_SIZE_MAX;
}

int collect_record(struct reader *reader, const uint8_t *record)
{
	if (record_type(record) == RECORD_ATTR)
		return collect_attr_record(reader, record);
	if (record_type(record) == RECORD_FEATURE)
		return collect_feature_record(reader, record);
	if (is_update(record, UPDATE_NAME))
		collect_name(reader, record);
	if (!reader->published) {
		if (!reader->draft->event_count && reader->held.size > FEATURE_SIZE_MAX)
			return over_limit(reader, "bytes before the first event", FEATURE_SIZE_MAX);
		if (!reader->draft->event_count || !ends_startup(reader, record)) {
			buffer_add(&reader->held, record_bytes(record));
			return 0;
		}
	}
	return collect_publish(reader) ? -1 : stage_records(reader->to, record_bytes(record));
}
