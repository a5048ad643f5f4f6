#include "profile/profile.h"

#include "base/memory.h"

/* The backlog then lasts about as long as the kernel takes to list its symbols. */
enum { BACKLOG_MAX = 8 * MIB };

/* The default of kernel.perf_event_max_stack. A recording does not say if it was changed. */
enum { CHAIN_LENGTH_MAX = 127 };

/* A sample but for its stack. */
struct outlined_sample {
	uint64_t weight;
	uint64_t time;
	uint32_t pid;
	uint32_t tid;
	uint32_t event;
	uint32_t comm;
	uint32_t outline;
};

static int deliver(struct profile *profile, const struct outlined_sample *outlined)
{
	const struct sample sample = {
		.event = &profile->stage.in->events[outlined->event],
		.weight = outlined->weight,
		.time = outlined->time,
		.pid = outlined->pid,
		.tid = outlined->tid,
		.comm = profile->stacks.names[outlined->comm],
		.stack = stack_maker_stack(&profile->maker, outlined->outline),
	};

	profile->rootless += !sample.stack;
	return sample.stack ? profile->ops->sample(profile, &sample) : 0;
}

static int deliver_backlog(struct profile *profile)
{
	struct buffer *backlog = &profile->backlog;
	int status = 0;

	stack_maker_stop_holding(&profile->maker, profile->stage.machine->places);
	for (size_t at = 0; !status && at < backlog->size; at += sizeof(struct outlined_sample))
		status = deliver(profile, (const struct outlined_sample *)(backlog->data + at));
	backlog->size = 0;
	return status;
}

static int pass_on(struct profile *profile, const struct outlined_sample *sample)
{
	if (!profile->maker.is_holding)
		return deliver(profile, sample);
	buffer_add(&profile->backlog, BYTES_OF(*sample));
	return profile->backlog.size + sizeof(*sample) < BACKLOG_MAX ? 0 : deliver_backlog(profile);
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return NEEDS_MACHINE | NEEDS_FRAMES | NEEDS_COUNTERS;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct profile *profile = (struct profile *)stage;
	struct places *places = places_of(stage->machine, profile->options.symbols);

	if (before && deliver_backlog(profile))
		return -1;
	places->with_lines |= profile->options.detail != FRAMES_BY_FUNCTION;
	while (profile->event_count < stage->in->event_count)
		APPEND(profile->events, profile->event_count);
	if (profile->ops->describe && profile->ops->describe(profile))
		return -1;
	if (!preamble_samples(stage->in, SAMPLE_IP) &&
	    !preamble_samples(stage->in, SAMPLE_CALLCHAIN))
		return fail(
			"this recording has no samples with addresses, so it has no call stacks");
	return call_stack_describe(&profile->addresses, places, stage->in);
}

static const struct name *comm_of(struct profile *profile, const struct thread *thread)
{
	size_t slot = thread->comm_serial % RECENT_COMMS;

	if (profile->recent_comms[slot].serial != thread->comm_serial) {
		profile->recent_comms[slot].serial = thread->comm_serial;
		profile->recent_comms[slot].name =
			stacks_intern_name(&profile->stacks, thread->comm);
	}
	return profile->recent_comms[slot].name;
}

static void count_cut_stack(struct cut_stacks *cut, const struct call_stack *stack)
{
	const struct code_address *outermost = &stack->all[stack->count - 1];
	const struct map *map;

	cut->all++;
	cut->short_copies += stack->truncated;
	if (stack->chain_length != CHAIN_LENGTH_MAX)
		return;
	map = maps_find(outermost->maps, outermost->address);
	if (map && map->file->kind != MAPPED_DATA)
		cut->full_chains++;
	else
		cut->wild_chains++;
}

/* Fills in what is the same for each event that the record counts for. */
static void resolve(struct profile *profile, const struct event *event, const uint8_t *record,
                    struct outlined_sample *sample)
{
	struct machine *machine = profile->stage.machine;
	const struct thread *thread = machine_thread(machine, event, record);
	uint64_t ids = sample_word(&event->plan, record, PART_TID, UINT64_MAX);

	call_stack_collect(&profile->addresses, machine, thread, event, record);
	count_cut_stack(&profile->cut, &profile->addresses);
	sample->time = sample_word(&event->plan, record, PART_TIME, 0);
	sample->pid = (uint32_t)ids;
	sample->tid = (uint32_t)(ids >> 32);
	sample->comm = comm_of(profile, thread)->id;
	sample->outline =
		stack_maker_outline(&profile->maker, machine->places, &profile->addresses);
}

static int take_sample(struct profile *profile, const uint8_t *record)
{
	const struct event *event = sample_event(profile->stage.in, record);
	struct outlined_sample sample = { 0 };
	bool resolved = false;
	struct weight weight;

	profile->sample_records++;
	weigh_sample(&profile->counters, profile->stage.in, event, record);
	FOR_EACH_WEIGHT(weight, &profile->counters, event, record) {
		struct profiled_event *profiled = &profile->events[weight.event->index];

		profiled->samples += weight.is_sample;
		if (!weight.is_sample || profiled->ignored)
			continue;
		if (!resolved)
			resolve(profile, event, record, &sample);
		resolved = true;
		sample.event = weight.event->index;
		sample.weight = weight.count.value;
		if (pass_on(profile, &sample))
			return -1;
	}
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(record, samples)
		if (take_sample((struct profile *)stage, record))
			return -1;
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct profile *profile = (struct profile *)stage;

	counters_update(&profile->counters, stage->in, record);
	losses_add(&profile->losses, record);
	return profile->ops->record ? profile->ops->record(profile, record) : 0;
}

static int finish(struct stage *stage)
{
	struct profile *profile = (struct profile *)stage;

	if (deliver_backlog(profile))
		return -1;
	if (profile->rootless && !profile->stacks.count)
		return fail("--root: no call stack has a function named '%s'",
		            profile->options.stacks.root);
	note_cut_stacks(&profile->cut);
	if (!profile->options.reports_losses)
		note_losses(&profile->losses, profile->sample_records);
	return profile->ops->finish ? profile->ops->finish(profile) : 0;
}

static void release(struct stage *stage)
{
	struct profile *profile = (struct profile *)stage;

	if (profile->ops->release)
		profile->ops->release(profile);
	buffer_free(&profile->backlog);
	stack_maker_free(&profile->maker);
	stacks_free(&profile->stacks);
	counters_free(&profile->counters);
	call_stack_free(&profile->addresses);
	free(profile->events);
}

void *profile_new(const struct profile_ops *ops, size_t size, struct profile_options options)
{
	static const struct stage_ops stage_ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct profile *profile = stage_new(&stage_ops, size, NULL);

	profile->ops = ops;
	profile->options = options;
	profile->stacks.detail = options.detail;
	profile->stacks.options = options.stacks;
	profile->maker =
		(struct stack_maker){ .stacks = &profile->stacks, .may_hold = !ops->record };
	return profile;
}
