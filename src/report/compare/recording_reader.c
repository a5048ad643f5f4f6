#include "report/compare/recording_reader.h"

#include "base/memory.h"
#include "base/text.h"
#include "query/event_kind.h"
#include "query/sole_event.h"

/* In nanoseconds: how well a measured duration is known. */
enum { EXACT_GRAIN = 1000 };

struct stack_key {
	uint32_t stack;
	uint32_t comm;
};

struct recording_reader {
	struct profile profile;
	const char *event;
	struct tally *tally;
	struct table costs; /* by stack_key */
};

static int describe(struct profile *profile)
{
	return sole_event_describe(profile, ((struct recording_reader *)profile)->event);
}

static int take_sample(struct profile *profile, const struct sample *sample)
{
	struct recording_reader *reader = (struct recording_reader *)profile;
	const struct stack_key key = { sample->stack->id, sample->comm->id };

	if (!reader->tally->start_time && is_real_time(sample->time))
		reader->tally->start_time = sample->time;
	cost_add(table_obtain(&reader->costs, BYTES_OF(key), sizeof(struct cost)),
	         (struct cost){ (double)sample->weight, 1 });
	return 0;
}

/* In nanoseconds, or 0. */
static double clock_period(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble) {
		double period = (double)event->attr.period;

		if (event_counts_cpu_time(event) && period > 0)
			return event->attr.flags & ATTR_FREQ ? NS_PER_SECOND / period : period;
	}
	return 0;
}

static double find_grain(const struct preamble *preamble, const struct event *event)
{
	if (event_is_wall_clock(event))
		return clock_period(preamble);
	return event_is_timed_exactly(event) ? EXACT_GRAIN : 0;
}

static void learn_event(const struct profile *profile, struct tally *tally)
{
	FOR_EACH_EVENT(event, profile->stage.in) {
		if (profile->events[event->index].ignored || !profile->events[event->index].samples)
			continue;
		tally->event = copy_string(event_first_variant(profile->stage.in, event)->name);
		tally->counts_time = event_counts_time(event);
		tally->grain = find_grain(profile->stage.in, event);
		return;
	}
}

/* Each frame's function, by its id. */
static uint32_t *number_frames(const struct stacks *stacks, struct tally *tally)
{
	uint32_t *numbers = alloc_zeroed(stacks->frame_count, sizeof(*numbers));
	struct buffer label = { 0 };

	for (size_t id = 0; id < stacks->frame_count; id++) {
		label.size = 0;
		frame_add_label(stacks->frames[id], &label);
		numbers[id] = tally_function(tally, buffer_bytes(&label));
	}
	buffer_free(&label);
	return numbers;
}

static int finish(struct profile *profile)
{
	struct recording_reader *reader = (struct recording_reader *)profile;
	const struct stacks *stacks = &profile->stacks;
	struct tally *tally = reader->tally;
	struct buffer functions = { 0 };
	uint32_t *numbers;

	if (sole_event_check(profile, reader->event))
		return -1;
	learn_event(profile, tally);
	if (losses_total(&profile->losses))
		tally->lost_share =
			(double)losses_total(&profile->losses) /
			((double)losses_total(&profile->losses) + (double)profile->sample_records);
	numbers = number_frames(stacks, tally);
	TABLE_FOR_EACH(struct cost, cost, &reader->costs) {
		const struct stack_key *key = (const struct stack_key *)table_key(cost).data;
		const struct stack *stack = stacks->all[key->stack];

		functions.size = 0;
		buffer_add_u32(
			&functions,
			tally_function(tally, bytes_of_string(stacks->names[key->comm]->text)));
		for (size_t i = stack->depth; i--;)
			buffer_add_u32(&functions, numbers[stack->frames[i]]);
		tally_add(tally, buffer_bytes(&functions), *cost);
	}
	buffer_free(&functions);
	free(numbers);
	return 0;
}

static void release(struct profile *profile)
{
	table_clear(&((struct recording_reader *)profile)->costs, NULL);
}

struct stage *recording_reader_new(struct recording_options options, struct tally *tally)
{
	static const struct profile_ops ops = {
		.describe = describe,
		.sample = take_sample,
		.finish = finish,
		.release = release,
	};
	struct recording_reader *reader =
		profile_new(&ops, sizeof(*reader),
	                    (struct profile_options){ .symbols = options.symbols,
	                                              .stacks = options.stacks,
	                                              .reports_losses = true });

	reader->event = options.event;
	reader->tally = tally;
	return &reader->profile.stage;
}
