#include "stream/in/recorder.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "stream/descriptors.h"
#include "stream/in/simpleperf_scan.h"

static bool has_feature_between(const struct preamble *preamble, uint64_t first, uint64_t limit)
{
	for (size_t i = 0; i < preamble->feature_count; i++)
		if (preamble->features[i].id >= first && preamble->features[i].id < limit)
			return true;
	return false;
}

/* Whether the name of the program that recorded has `name` in it. */
static bool was_recorded_by(const struct preamble *preamble, const char *name)
{
	struct cursor cursor = preamble_command_words(preamble);
	struct bytes path = feature_take_string(&cursor);
	const uint8_t *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;

	path = bytes_from(path, slash ? (size_t)(slash - path.data) : 0);
	return path.size && memmem(path.data, path.size, name, strlen(name));
}

/* hiperf says that no CPU is available, and a new perf refuses more online than that. */
static void repair_cpu_counts(struct preamble *draft)
{
	struct cursor cursor = { .rest = preamble_feature(draft, FEATURE_NRCPUS) };
	uint32_t available = cursor_u32(&cursor);
	uint32_t online = cursor_u32(&cursor);
	uint32_t counts[] = { online, online };

	if (available < online)
		preamble_set_feature(draft, FEATURE_NRCPUS, BYTES_OF(counts));
}

static void adapt_hiperf(struct intake *intake, struct preamble *draft)
{
	struct bytes stacks = preamble_feature(draft, FEATURE_HIPERF_STACK_TABLE);

	intake->dialect.is_hiperf = true;
	repair_cpu_counts(draft);
	FOR_EACH_EVENT(event, draft) {
		intake->dialect.has_server_pids |=
			(event->attr.sample_type & SAMPLE_HIPERF_SERVER_PIDS) != 0;
		event->attr.sample_type &= ~SAMPLE_HIPERF_SERVER_PIDS;
	}
	preamble_seal(draft);
	if (stacks.size && !hiperf_stacks_parse(&intake->dialect.stacks, stacks))
		damage_defer(intake->damage, "hiperf's table of call stacks is cut short");
	preamble_drop_feature(draft, FEATURE_HIPERF_STACK_TABLE);
}

/* perf can name the generic events itself, and its names also say which modes were counted. */
static void name_simpleperf_events(struct preamble *draft)
{
	struct bytes meta_info = preamble_feature(draft, FEATURE_SIMPLEPERF_META_INFO);
	bool named = false;

	if (preamble_feature(draft, FEATURE_EVENT_DESC).data ||
	    draft->event_count * meta_info.size > FEATURE_SIZE_MAX)
		return;
	FOR_EACH_EVENT(event, draft) {
		struct bytes name = simpleperf_event_name(meta_info, &event->attr);

		if (!name.size || event->attr.type == PMU_HARDWARE ||
		    event->attr.type == PMU_SOFTWARE || event->attr.type == PMU_CACHE)
			continue;
		event->name =
			copy_substring((const char *)name.data, MIN(name.size, EVENT_NAME_MAX));
		event->name_source = NAME_FROM_DESCRIPTOR;
		named = true;
	}
	if (!named)
		return;
	descriptors_derive_names(draft);
	descriptors_write_names(draft);
}

/* Everything after the reader takes an event for granted, and so does perf report. */
static int add_dummy_event(struct collector *collector)
{
	struct attr dummy = { .type = PMU_SOFTWARE, .config = SOFTWARE_DUMMY };

	return collector_add_event(collector, BYTES_OF(dummy), bytes_at(NULL, 0));
}

int recorder_adapt(struct intake *intake)
{
	struct source *source = intake->source;
	struct preamble *draft = collector_draft(intake->collector);
	uint32_t first_type = 0;

	if (source_need(source, RECORD_HEADER_SIZE))
		return -1;
	if (source->window.size >= RECORD_HEADER_SIZE)
		first_type = head_of(source->window.data, intake->big_endian).type;
	/* `perf sched stats record` opens no event. */
	if (!draft->event_count && first_type == RECORD_SCHEDSTAT_CPU)
		return add_dummy_event(intake->collector);
	if (intake->big_endian)
		return 0;

	intake->dialect.may_be_simpleperf = true;
	if (has_feature_between(draft, FEATURE_HIPERF_FIRST, FEATURE_LIMIT) ||
	    was_recorded_by(draft, "hiperf")) {
		adapt_hiperf(intake, draft);
	} else if (has_feature_between(draft, FEATURE_SIMPLEPERF_FIRST, FEATURE_HIPERF_FIRST) ||
	           was_recorded_by(draft, "simpleperf") || is_simpleperf_type(first_type)) {
		if (simpleperf_scan(intake))
			return -1;
		name_simpleperf_events(draft);
	}
	return 0;
}
