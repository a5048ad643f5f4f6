#include "rewrite/unwinder.h"

#include "base/memory.h"
#include "profile/cut_stacks.h"
#include "profile/stack_walk.h"
#include "stream/translate.h"

#include <inttypes.h>

struct unwinder {
	struct stage stage;
	struct symbol_options options;
	bool is_final;
	struct buffer chain;
	struct table blocked; /* how many samples, by what stopped them */
	struct cut_stacks cut;
	struct unwound unwound;
};

bool copies_stacks(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (event_copies_stack(event))
			return true;
	return false;
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return NEEDS_MACHINE | NEEDS_FRAMES;
}

/* The attrs keep their registers and stacks, for the samples that cannot be unwound. */
static int describe(struct stage *stage, const struct preamble *before)
{
	struct unwinder *unwinder = (struct unwinder *)stage;
	struct preamble *out;

	(void)before;
	if (unwind_describe(places_of(stage->machine, unwinder->options), stage->in)) {
		if (!unwinder->is_final)
			return -1;
		note("%s, so the call chains lack their user frames", error_message());
		return stage_publish(stage, preamble_copy(stage->in));
	}
	out = preamble_copy(stage->in);
	FOR_EACH_EVENT(event, out) {
		if (event_copies_stack(event)) {
			event->attr.sample_type |= SAMPLE_CALLCHAIN;
			event->attr.flags &= ~ATTR_EXCLUDE_CALLCHAIN_USER;
		}
	}
	return stage_publish(stage, out);
}

static void replace_stack(struct unwinder *unwinder, struct sample_parts *parts)
{
	struct bytes words = callchain_words(sample_parts_get(parts, PART_CALLCHAIN));
	struct bytes user_words =
		bytes_at(unwinder->unwound.addresses, 8 * unwinder->unwound.count);

	chain_with_user(&unwinder->chain, words, user_words);
	if (unwinder->unwound.truncated)
		buffer_add_u64(&unwinder->chain, CONTEXT_USER); /* see chain_is_truncated() */
	unwinder->cut.all++;
	unwinder->cut.short_copies += unwinder->unwound.truncated;
	sample_parts_set(parts, PART_CALLCHAIN, chain_end(&unwinder->chain));
	sample_parts_set_word(parts, PART_REGS_USER, REGS_ABI_NONE);
	sample_parts_set_word(parts, PART_STACK, 0);
}

static int take_sample(struct unwinder *unwinder, const uint8_t *sample)
{
	struct stage *stage = &unwinder->stage;
	const struct event *event = sample_event(stage->in, sample);
	const struct event *rewritten = &stage->out->events[event->index];
	const struct unwound *unwound = &unwinder->unwound;
	struct sample_parts parts;
	uint64_t short_chain[3];

	if (!event_copies_stack(event) || !stage->machine->places->rules.architecture) {
		buffer_add(&stage->made, record_bytes(sample));
		return 0;
	}
	sample_split(&event->plan, sample, &parts);
	if (record_cpumode(sample) != CPUMODE_USER)
		sample_parts_complete(event, rewritten, &parts, short_chain);
	unwind(stage->machine->places, machine_thread(stage->machine, event, sample), event,
	       sample_parts_get(&parts, PART_REGS_USER), sample_parts_get(&parts, PART_STACK),
	       &unwinder->unwound);
	if (unwound->blocked_by)
		++*(uint64_t *)table_obtain(&unwinder->blocked,
		                            bytes_of_string(unwound->blocked_by), sizeof(uint64_t));
	if (unwound->count && (!unwound->blocked_by || unwinder->is_final))
		replace_stack(unwinder, &parts);
	return sample_join(&rewritten->plan, &parts, &stage->made);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (take_sample((struct unwinder *)stage, sample))
			return -1;
	return stage_send_made_samples(stage);
}

static int finish(struct stage *stage)
{
	const struct unwinder *unwinder = (struct unwinder *)stage;

	TABLE_FOR_EACH(uint64_t, samples, &unwinder->blocked) {
		if (unwinder->is_final)
			note("%" PRIu64 " call chains end early: cannot unwind through %s",
			     *samples, table_key(samples).data);
		else
			note("%" PRIu64 " sample%s raw stack: cannot unwind through %s", *samples,
			     *samples == 1 ? " keeps its" : "s keep their",
			     table_key(samples).data);
	}
	note_cut_stacks(&unwinder->cut);
	return 0;
}

static void release(struct stage *stage)
{
	struct unwinder *unwinder = (struct unwinder *)stage;

	buffer_free(&unwinder->chain);
	table_clear(&unwinder->blocked, NULL);
}

struct stage *unwinder_new(struct symbol_options options, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.finish = finish,
		.release = release,
	};
	struct unwinder *unwinder = stage_new(&ops, sizeof(*unwinder), next);

	unwinder->options = options;
	return &unwinder->stage;
}

struct stage *final_unwinder_new(struct symbol_options options, struct stage *next)
{
	struct stage *stage = unwinder_new(options, next);

	((struct unwinder *)stage)->is_final = true;
	return stage;
}
