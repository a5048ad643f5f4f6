#include "rewrite/merge/feeder.h"

#include "format/bodies.h"
#include "format/stat.h"
#include "machine/code_lists.h"
#include "rewrite/merge/overlap.h"
#include "rewrite/merge/refusals.h"
#include "stream/order.h"
#include "stream/translate.h"

struct feeder {
	struct stage stage;
	struct translation translation;
	struct merge_plan *plan;
	const struct merge_input *input;
	const struct contents *contents;
	const struct piece *piece; /* that the record in hand is from */
	struct tracepoints tracepoints;
	bool keeps_samples;
};

static struct feeder *feeder_of(struct translation *translation)
{
	return (struct feeder *)((char *)translation - offsetof(struct feeder, translation));
}

static uint64_t new_id(struct translation *translation, const struct event *event, uint64_t id)
{
	const struct feeder *feeder = feeder_of(translation);

	if (!id || !id_owner(translation->from, id))
		id = feeder->contents->first_ids[event->index];
	return piece_new_id(&feeder->plan->captures, piece_with_id(feeder->contents, id), id);
}

static uint32_t new_pid(struct translation *translation, uint32_t pid)
{
	struct feeder *feeder = feeder_of(translation);
	size_t boot = feeder->plan->captures.all[feeder->piece->capture].boot;

	return pids_translate(&feeder->plan->pids, boot,
	                      feeder->contents->several_boots ? pid_before_merge(pid) : pid);
}

static uint64_t new_address(struct translation *translation, uint64_t address)
{
	const struct feeder *feeder = feeder_of(translation);

	return kernel_addresses_translate(feeder->plan->kernel, feeder->input->index, address);
}

static void take_piece(struct feeder *feeder, const struct piece *piece)
{
	feeder->piece = piece;
	feeder->translation.time_shift = piece_time_shift(&feeder->plan->captures, piece);
}

static uint64_t any_id(const struct preamble *preamble, const uint8_t *record)
{
	if (record_type(record) == RECORD_ID_INDEX && id_index_count(record))
		return id_index_entry(record, 0).id;
	return record_id(preamble, record);
}

static inline void find_piece(struct feeder *feeder, const uint8_t *record)
{
	if (feeder->contents->count > 1)
		take_piece(feeder,
		           piece_with_id(feeder->contents, any_id(feeder->stage.in, record)));
}

static int prepare_made(struct feeder *feeder)
{
	struct stage *remover = feeder->plan->overlap_remover;

	return remover ? overlap_prepare(remover, feeder->input->index, &feeder->stage.made) : 0;
}

static int translate_samples(struct feeder *feeder, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples) {
		find_piece(feeder, sample);
		if (translate(&feeder->translation, sample, &feeder->stage.made))
			return -1;
	}
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct feeder *feeder = (struct feeder *)stage;

	if (feeder->keeps_samples)
		buffer_add(&stage->made, samples);
	else if (translate_samples(feeder, samples))
		return -1;
	return prepare_made(feeder) ? -1 : stage_send_made_samples(stage);
}

static bool is_first_to_send(struct feeder *feeder, uint64_t what, uint64_t which)
{
	const uint64_t key[] = { what, which };
	const struct feeder **sender =
		table_obtain(&feeder->plan->singles, BYTES_OF(key), sizeof(void *));

	*sender = *sender ? *sender : feeder;
	return *sender == feeder;
}

/* Later clock data holds for the output if the input is on the output's clock. */
static bool is_on_output_clock(const struct feeder *feeder)
{
	for (size_t i = 0; i < feeder->contents->count; i++) {
		const struct piece *piece = &feeder->contents->pieces[i];

		if (&feeder->plan->captures.all[piece->capture] == feeder->plan->clock_source)
			return !piece->in_input.time_shift;
	}
	return false;
}

static bool belongs_in_output(struct feeder *feeder, const uint8_t *record)
{
	uint32_t type = record_type(record);

	switch (type) {
	case RECORD_FINISHED_INIT:
		return false;
	case RECORD_FEATURE:
		return is_clock_data(record) && is_on_output_clock(feeder);
	case RECORD_EVENT_UPDATE:
		return !is_update(record, UPDATE_NAME) &&
		       is_first_to_send(
			       feeder, type,
			       feeder->input
				       ->events[record_event(feeder->stage.in, record)->index]);
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_TIME_CONV:
		return is_first_to_send(feeder, type, 0);
	case RECORD_BUILD_ID:
		return is_first_to_send(feeder, type,
		                        hash_bytes(bytes_of_string(build_id_path(record))));
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_KSYMBOL:
		return kernel_addresses_place(feeder->plan->kernel, feeder->input->index, record);
	default:
		return true;
	}
}

/*
 * perf looks for the symbols of generated code in a file that it names after the pid. Where the
 * pid changes, the map is given that file's name.
 */
static int translate_mapping(struct feeder *feeder, const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);
	struct buffer renamed = { 0 };
	char *path;
	int status;

	if (!mapping_is_anonymous_code(&mapping) || !feeder->translation.pid ||
	    new_pid(&feeder->translation, mapping.pid) == mapping.pid)
		return translate(&feeder->translation, record, &feeder->stage.made);
	path = generated_code_path(mapping.pid);
	status = record_replace_text(feeder->stage.in, record, mapping.path_at, path, &renamed);
	if (!status) {
		store(renamed.data + MMAP_OFFSET_AT, 8, mapping.start);
		status = translate(&feeder->translation, renamed.data, &feeder->stage.made);
	}
	buffer_free(&renamed);
	free(path);
	return status;
}

/*
 * A record without a time gets the one at which perf would have acted on it in its own input. The
 * kernel's maps get none, since they serve every input, the earlier ones too.
 */
static void date_record(const struct feeder *feeder, uint8_t *record)
{
	struct location location = record_locate(feeder->plan->out, record);
	size_t from_end = location.trailer.size ? location.event->plan.from_end[PART_TIME] : 0;
	uint8_t *time = record + record_size(record) - from_end;

	if (from_end && !load64(time) && record_type(record) != RECORD_LOST_SAMPLES &&
	    !(is_mapping(record) && record_cpumode(record) == CPUMODE_KERNEL))
		store(time, 8,
		      MAX(feeder->piece->opening_time, order_lane_progress(feeder->stage.next)));
}

static int send_record(struct feeder *feeder, const uint8_t *record)
{
	struct buffer *made = &feeder->stage.made;

	if (record_type(record) == RECORD_FEATURE)
		buffer_add(made, record_bytes(record));
	else if (is_mapping(record) ? translate_mapping(feeder, record)
	                            : translate(&feeder->translation, record, made))
		return -1;
	if (feeder->piece->opening_time)
		date_record(feeder, made->data);
	return prepare_made(feeder) ? -1 : stage_send_made(&feeder->stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct feeder *feeder = (struct feeder *)stage;
	struct merge_plan *plan = feeder->plan;
	uint32_t type = record_type(record);

	if (type == RECORD_FINISHED_ROUND)
		return stage_record(stage->next, record);
	if (is_stat_record(record) && plan->stat_adder)
		return stat_adder_take(plan->stat_adder, feeder->input->index, record);
	if (type == RECORD_AUXTRACE || is_stat_record(record))
		return fail("cannot merge %s: it holds %s", feeder->input->name,
		            type == RECORD_AUXTRACE ? "a hardware trace"
		                                    : "counter rounds among its samples");
	find_piece(feeder, record);
	if (check_build_id(&plan->build_ids, feeder->input, feeder->piece->capture, record))
		return -1;
	return belongs_in_output(feeder, record) ? send_record(feeder, record) : 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct feeder *feeder = (struct feeder *)stage;

	(void)before;
	if (stage->in->event_count != feeder->input->preamble->event_count) {
		fail_for_late_event();
		return fail("cannot merge %s: %s", feeder->input->name, error_message());
	}
	feeder->translation.from = stage->in;
	feeder->keeps_samples = translation_keeps_samples(&feeder->translation);
	return 0;
}

static void release(struct stage *stage)
{
	tracepoints_free(&((struct feeder *)stage)->tracepoints);
}

/* An input is in time order only as far as all its pieces move by the same amount. */
static uint64_t spread_of_time_shifts(const struct captures *captures,
                                      const struct contents *contents)
{
	int64_t lowest = INT64_MAX;
	int64_t highest = INT64_MIN;

	for (size_t i = 0; i < contents->count; i++) {
		int64_t shift = (int64_t)piece_time_shift(captures, &contents->pieces[i]);

		lowest = MIN(lowest, shift);
		highest = MAX(highest, shift);
	}
	return (uint64_t)highest - (uint64_t)lowest;
}

static bool ids_change(const struct captures *captures, const struct merge_input *input)
{
	const struct contents *contents = &captures->by_input[input->index];

	FOR_EACH_EVENT(event, input->preamble)
		if (contents->first_ids[event->index] != event_first_id(event))
			return true;
	return captures->count > 1 || contents->count > 1 ||
	       piece_new_id(captures, contents->pieces, 0);
}

struct stage *feeder_new(struct merge_plan *plan, const struct merge_input *input,
                         struct stage *lane)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.release = release,
	};
	struct feeder *feeder = stage_new(&ops, sizeof(*feeder), lane);

	feeder->plan = plan;
	feeder->input = input;
	feeder->contents = &plan->captures.by_input[input->index];
	feeder->translation = (struct translation){
		.to = plan->out,
		.events = input->events,
		.explicit_ids = plan->captures.count > 1,
		.id = ids_change(&plan->captures, input) ? new_id : NULL,
		.address = kernel_addresses_change(plan->kernel) ? new_address : NULL,
	};
	if (plan->captures.several_boots && !plan->stat_adder) {
		tracepoints_load(&feeder->tracepoints, input->preamble);
		feeder->translation.tracepoints = &feeder->tracepoints;
		feeder->translation.pid = new_pid;
	}
	take_piece(feeder, feeder->contents->pieces);
	order_set_slack(lane, spread_of_time_shifts(&plan->captures, feeder->contents));
	return &feeder->stage;
}
