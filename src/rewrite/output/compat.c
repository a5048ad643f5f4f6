
#include "rewrite/output/compat.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "format/layout.h"
#include "format/stat.h"
#include "stream/descriptors.h"
#include "stream/translate.h"

#include <inttypes.h>

#define KNOWN_FLAGS (BIT(38) - 1)
#define KNOWN_BRANCH_TYPES (BIT(19) - 1)

struct compat {
	struct stage stage;
	bool rewrites_samples;
	uint64_t dropped[RECORD_TYPE_LIMIT];
	uint64_t emptied_samples;
};

static bool is_zero(struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return true;
}

static void trim_attr(struct event *event, bool tell)
{
	struct attr *attr = &event->attr;
	struct attr old = *attr;

	attr->flags &= KNOWN_FLAGS;
	attr->sample_type &= SAMPLE_KNOWN;
	attr->branch_sample_type &= KNOWN_BRANCH_TYPES;
	attr->aux_action = 0;
	attr->reserved = 0;
	if (tell &&
	    (memcmp(&old, attr, sizeof(old)) != 0 || !is_zero(buffer_bytes(&event->attr_tail))))
		note("dropped the attr fields of %s that perf 6.1 does not know%s", event->name,
		     old.sample_type != attr->sample_type ||
		                     old.branch_sample_type & BRANCH_COUNTERS
		             ? ", and what they add to its samples"
		             : "");
	attr->size = MIN(attr->size, ATTR_SIZE_BASE);
	event->attr_tail.size = 0;
}

static void note_feature(uint64_t id)
{
	note("dropped feature %" PRIu64 " (%s), which perf 6.1 does not know", id,
	     feature_name(id) ? feature_name(id) : "unknown");
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct compat *compat = (struct compat *)stage;
	struct preamble *out = preamble_copy(stage->in);

	FOR_EACH_EVENT(event, out) {
		compat->rewrites_samples |= event->plan.open_ended ||
		                            event->attr.branch_sample_type & BRANCH_COUNTERS ||
		                            !is_zero(buffer_bytes(&event->attr_tail));
		trim_attr(event, !before || event->index >= before->event_count);
	}
	for (size_t i = 0; i < stage->in->feature_count; i++) {
		uint64_t id = stage->in->features[i].id;

		if (id >= FEATURE_END_OF_6 && !is_foreign_feature(id)) {
			preamble_drop_feature(out, id);
			out->end_marker = 0;
			if (!before)
				note_feature(id);
		}
	}
	/* Rebuilt, so that its attrs are as small as the events'. */
	if (preamble_feature(out, FEATURE_EVENT_DESC).data &&
	    event_desc_open(preamble_feature(out, FEATURE_EVENT_DESC)).attr_size > ATTR_SIZE_BASE)
		descriptors_write_names(out);
	return stage_publish(stage, out);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct compat *compat = (struct compat *)stage;

	if (!compat->rewrites_samples)
		return stage_samples(stage->next, samples);
	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(stage->in, sample);
		struct sample_parts parts;

		sample_split(&event->plan, sample, &parts);
		if (sample_parts_have(&parts, PART_BRANCHES) &&
		    event->attr.branch_sample_type & BRANCH_COUNTERS)
			parts.part[PART_BRANCHES].size -=
				8 * load64(parts.part[PART_BRANCHES].data);
		compat->emptied_samples += parts.opaque != 0;
		parts.present &= ~parts.opaque;
		parts.opaque = 0;
		if (sample_join(&stage->out->events[event->index].plan, &parts, &stage->made))
			return -1;
	}
	return stage_send_made_samples(stage);
}

static bool is_known(const uint8_t *record)
{
	uint32_t type = record_type(record);

	/* 6.1 would report samples that were filtered on purpose as lost. */
	if (type == RECORD_LOST_SAMPLES)
		return !(record_misc(record) & MISC_LOST_ON_PURPOSE);
	return type <= RECORD_AUX_OUTPUT_HW_ID ||
	       (type >= RECORD_ATTR && type <= RECORD_FINISHED_INIT);
}

static struct stat_origin stat_origin_of(const struct preamble *preamble)
{
	struct cpu_list list = cpu_map_parse(preamble->facts.cpu_map);
	struct stat_origin origin = { .version = preamble_text(preamble, FEATURE_VERSION),
		                      .on_any_cpu = !list.count };

	free(list.cpus);
	return origin;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct translation same = { .from = stage->in, .to = stage->out };

	if (record_type(record) == RECORD_FEATURE &&
	    feature_record_id(record) >= FEATURE_END_OF_6) {
		note_feature(feature_record_id(record));
		return 0;
	}
	if (!is_known(record)) {
		((struct compat *)stage)->dropped[record_type(record)]++;
		return 0;
	}
	if (record_type(record) == RECORD_STAT_CONFIG)
		stat_config_downgrade(record, stat_origin_of(stage->in), &stage->made);
	else if (!may_have_slack(record))
		return stage_record(stage->next, record);
	else if (translate(&same, record, &stage->made)) /* which leaves out slack */
		return -1;
	return stage_send_made(stage);
}

static int finish(struct stage *stage)
{
	const struct compat *compat = (struct compat *)stage;

	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (compat->dropped[type])
			note("dropped %" PRIu64
			     " records of type %u (%s), which perf 6.1 does not know",
			     compat->dropped[type], type,
			     record_type_name(type) ? record_type_name(type) : "unknown");
	if (compat->emptied_samples)
		note("dropped the registers of %" PRIu64
		     " samples, and the fields after them: perf 6.1 does not know their layout",
		     compat->emptied_samples);
	return 0;
}

struct stage *compat_new(struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .finish = finish };

	return stage_new(&ops, sizeof(struct compat), next);
}
