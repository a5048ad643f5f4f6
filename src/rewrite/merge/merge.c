/* Each input is translated to the merged preamble and fed to a lane of one order stage. */
#include "base/memory.h"
#include "format/stat.h"
#include "rewrite/merge/internal.h"
#include "stream/order.h"

/* A record that one piece of a recording has sent, and that the others hold too. */
struct shared_record {
	const struct member *sender;
	uint64_t time;
};

static int member_describe(struct stage *stage, const struct preamble *before)
{
	struct member *member = (struct member *)stage;

	(void)before;
	if (stage->in->event_count != member->survey.preamble->event_count) {
		fail_for_late_event();
		return fail("cannot merge %s: %s", member->name, error_message());
	}
	member->translation.from = stage->in;
	return 0;
}

static int member_samples(struct stage *stage, struct bytes samples)
{
	struct member *member = (struct member *)stage;

	FOR_EACH_RECORD(sample, samples) {
		size_t start = stage->made.size;

		if (translate(&member->translation, sample, &stage->made))
			return -1;
		if (member->translation.pid)
			translate_raw_pids(member, sample_event(stage->in, sample),
			                   stage->made.data + start);
	}
	return stage_send_made_samples(stage);
}

static bool another_piece_sent(struct member *member, const uint8_t *record)
{
	const struct preamble *preamble = member->stage.in;
	struct {
		const struct member *original;
		uint64_t body;
		uint64_t time;
		uint64_t thread;
		uint64_t id;
	} key = {
		member->original,
		hash_bytes(
			bytes_from(bytes_at(record, record_locate(preamble, record).body_end), 8)) ^
			record_type(record),
		record_time(preamble, record),
		record_word(preamble, record, PART_TID, 0),
		record_id(preamble, record),
	};
	struct shared_record *shared =
		table_obtain(&member->merge->shared, BYTES_OF(key), sizeof(*shared));

	if (!shared->sender)
		*shared = (struct shared_record){
			member, is_real_time(key.time) ? key.time + member->translation.time_shift
						       : UINT64_MAX
		};
	return shared->sender != member;
}

static void forget_shared_records(struct merge *merge)
{
	uint64_t progress = order_progress(merge->order);

	if (progress == merge->shared_swept)
		return;
	merge->shared_swept = progress;
	TABLE_FOR_EACH(struct shared_record, shared, &merge->shared)
		if (shared->time < progress)
			table_remove(&merge->shared, shared);
}

static bool is_first_to_send(struct member *member, uint64_t what, uint64_t which)
{
	const uint64_t key[] = { what, which };
	const struct member **sender =
		table_obtain(&member->merge->singles, BYTES_OF(key), sizeof(void *));

	*sender = *sender ? *sender : member;
	return *sender == member;
}

static bool belongs_in_output(struct member *member, const uint8_t *record)
{
	uint32_t type = record_type(record);

	switch (type) {
	case RECORD_FINISHED_INIT:
		return false;
	case RECORD_FINISHED_ROUND:
	case RECORD_ID_INDEX:
		return true;
	case RECORD_FEATURE:
		return member == member->merge->clock_source;
	case RECORD_EVENT_UPDATE:
		return !is_update(record, UPDATE_NAME) &&
		       is_first_to_send(
			       member, type,
			       member->events[record_event(member->stage.in, record)->index]);
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_TIME_CONV:
		return is_first_to_send(member, type, 0);
	case RECORD_BUILD_ID:
		return is_first_to_send(member, type,
		                        hash_bytes(bytes_of_string(build_id_path(record))));
	default:
		if ((is_mapping(record) || type == RECORD_KSYMBOL) &&
		    !place_kernel_code(member, record))
			return false;
		if (is_mapping(record) && record_cpumode(record) == CPUMODE_KERNEL)
			return true;
		return !member->original->has_pieces || !another_piece_sent(member, record);
	}
}

/* perf names generated code after the pid, which must be the one that wrote the symbol file. */
static int name_generated_code(struct member *member, const uint8_t **record,
                               struct buffer *renamed)
{
	struct mapping mapping = mapping_parse(*record);
	char *path;
	int status;

	if (!mapping.anonymous || !mapping.executable ||
	    member->translation.pid(&member->translation, mapping.pid) == mapping.pid)
		return 0;
	path = generated_code_path(mapping.pid);
	status = record_replace_text(member->stage.in, *record, mapping.path_at, path, renamed);
	free(path);
	if (status)
		return -1;
	store(renamed->data + MMAP_OFFSET_AT, 8, mapping.start);
	*record = renamed->data;
	return 0;
}

static int send_record(struct member *member, const uint8_t *record)
{
	struct buffer *translated = &member->stage.made;
	struct buffer renamed = { 0 };
	uint64_t untimed = member->translation.untimed;
	int status = 0;

	/* The kernel's maps serve every input, the earlier ones too. */
	if (is_mapping(record) && record_cpumode(record) == CPUMODE_KERNEL)
		member->translation.untimed = 0;
	if (is_mapping(record) && member->translation.pid)
		status = name_generated_code(member, &record, &renamed);
	if (!status && record_type(record) != RECORD_FEATURE)
		status = translate(&member->translation, record, translated);
	status = status ? status
	                : stage_record(member->stage.next,
	                               translated->size ? translated->data : record);
	member->translation.untimed = untimed;
	translated->size = 0;
	buffer_free(&renamed);
	return status;
}

static int member_record(struct stage *stage, const uint8_t *record)
{
	struct member *member = (struct member *)stage;
	uint32_t type = record_type(record);

	if (type == RECORD_AUXTRACE || (is_stat_record(record) && !member->merge->only_counts))
		return fail("cannot merge %s: it holds %s", member->name,
		            type == RECORD_AUXTRACE ? "a hardware trace"
		                                    : "counter rounds among its samples");
	if (is_stat_record(record)) {
		counts_take(member, record);
		if (type != RECORD_STAT_CONFIG || member->merge->configured)
			return 0;
		member->merge->configured = true;
		return stage_record(member->stage.next, record);
	}
	if (check_build_id(member, record))
		return -1;
	return belongs_in_output(member, record) ? send_record(member, record) : 0;
}

static int survey_members(struct merge *merge, struct recording *recordings, size_t count)
{
	static const struct stage_ops ops = {
		.describe = member_describe,
		.samples = member_samples,
		.record = member_record,
	};

	merge->members = alloc_zeroed(count, sizeof(*merge->members));
	for (struct recording *recording = recordings; recording < recordings + count;
	     recording++) {
		struct member *member = &merge->members[merge->count];
		int status = 1;

		*member = (struct member){ .stage.ops = &ops,
			                   .merge = merge,
			                   .recording = recording,
			                   .name = recording->source.name };
		if (survey_recording(recording, SURVEY_PREAMBLE, &member->survey))
			return -1;
		if (member->survey.preamble) {
			merge->count++;
			continue;
		}
		/* It has nothing to give. Reading it once more keeps the reason. */
		recording_start(recording, NULL);
		while (status > 0)
			status = recording_step(recording);
	}
	return 0;
}

static int plan(struct merge *merge)
{
	const struct preamble *first = merge->members->survey.preamble;

	merge->only_counts = preamble_only_counts(first);
	if (merge->only_counts)
		merge->interval = stat_config_interval(first->facts.stat_config);
	if (check_mergeable(merge) || plan_events(merge) || plan_boots(merge) || plan_kernel(merge))
		return -1;
	FOR_EACH_MEMBER(member, merge)
		FOR_EACH_RECORD(record, member->survey.opening)
			if (check_build_id(member, record))
				return -1;
	return 0;
}

static int merge_start(struct merge **result, struct recording *recordings, size_t count,
                       struct stage *to)
{
	struct merge *merge = *result = alloc_zeroed(1, sizeof(*merge));

	merge->to = to;
	if (survey_members(merge, recordings, count) || (merge->count && plan(merge)))
		return -1;
	if (!merge->count)
		return 0;
	merge->order = order_new_with_lanes(merge->count, to);
	FOR_EACH_MEMBER(member, merge) {
		member->stage.next = order_lane(merge->order, (size_t)(member - merge->members));
		member->translation.to = merge->out;
		member->translation.events = member->events;
		recording_start(member->recording, &member->stage);
	}
	return stage_describe(merge->order, merge->out);
}

static struct member *slowest_member(struct merge *merge)
{
	struct member *slowest = NULL;
	size_t index;

	if (!merge->only_counts)
		return merge->order && order_slowest_lane(merge->order, &index)
		               ? &merge->members[index]
		               : NULL;
	FOR_EACH_MEMBER(member, merge)
		if (!member->ended && (!slowest || member->slot < slowest->slot))
			slowest = member;
	return slowest;
}

static int merge_step(struct merge *merge)
{
	struct member *member = slowest_member(merge);
	int status;

	if (!member)
		return 0;
	status = recording_step(member->recording);
	member->ended = status == 0;
	if (member->ended && counters_round_is_open(&member->counters))
		note("%s: " STAT_UNCLOSED_NOTE, member->name);
	if (status < 0 || (member->ended && stages_finish(member->stage.next)) ||
	    counts_release(merge))
		return -1;
	forget_shared_records(merge);
	return 1;
}

static void merge_free(struct merge *merge)
{
	if (!merge)
		return;
	counts_free(merge);
	FOR_EACH_MEMBER(member, merge) {
		survey_free(&member->survey);
		buffer_free(&member->stage.made);
		tracepoints_free(&member->tracepoints);
		free(member->events);
		free(member->first_ids);
		free(member->ids);
	}
	for (size_t i = 0; i < merge->boot_count; i++) {
		table_clear(&merge->boots[i].new_pids, NULL);
		free(merge->boots[i].ranges);
	}
	table_clear(&merge->names, NULL);
	table_clear(&merge->build_ids, NULL);
	table_clear(&merge->shared, NULL);
	table_clear(&merge->singles, NULL);
	stage_free(merge->order);
	preamble_free(merge->out);
	free(merge->pid_owners);
	free(merge->boots);
	free(merge->members);
	free(merge);
}

const struct merger time_order_merger = { merge_start, merge_step, merge_free };
