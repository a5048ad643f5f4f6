#include "machine/frames.h"

#include "base/memory.h"

enum { FRAMES_MAX = RECORD_SIZE_MAX / 8 + UNWIND_FRAMES_MAX + 2 };

int frames_describe(struct frames *frames, const struct preamble *preamble)
{
	if (!frames->all) {
		frames->all = alloc_resize(NULL, FRAMES_MAX, sizeof(*frames->all));
		frames->unwound = alloc_resize(NULL, 1, sizeof(*frames->unwound));
	}
	return unwind_describe(&frames->rules, preamble);
}

static void add(struct frames *frames, uint64_t address, const struct maps *maps)
{
	frames->all[frames->count++] = (struct frame){ address, maps };
}

/* Gives how many frames came before the user's, or SIZE_MAX if the chain has no user part. */
static size_t add_chain(struct frames *frames, const struct machine *machine,
                        const struct thread *thread, struct bytes words)
{
	size_t before_user = SIZE_MAX;
	struct frame *next = frames->all;

	for (struct chain_section section; chain_take_section(&words, &section);) {
		const struct maps *maps = machine_maps(machine, thread, section.mode);

		if (section.marker == CONTEXT_USER)
			before_user = MIN(before_user, (size_t)(next - frames->all));
		for (size_t at = 0; at < section.addresses.size; at += 8)
			*next++ = (struct frame){ load64(section.addresses.data + at), maps };
	}
	frames->count = (size_t)(next - frames->all);
	return before_user;
}

/* Each branch is a call that has not returned. The innermost's target names the function. */
static void add_branches(struct frames *frames, const struct maps *maps, struct bytes entries)
{
	add(frames, load64(entries.data + 8), maps);
	for (size_t at = 0; at < entries.size; at += BRANCH_ENTRY_SIZE)
		add(frames, load64(entries.data + at), maps);
}

void frames_collect(struct frames *frames, struct machine *machine, const struct thread *thread,
                    const struct event *event, const uint8_t *sample)
{
	const struct sample_plan *plan = &event->plan;
	const struct maps *user = &thread->process->maps;
	size_t before_user = add_chain(frames, machine, thread,
	                               callchain_words(sample_part(plan, sample, PART_CALLCHAIN)));

	if (plan->branch_sample_type & BRANCH_CALL_STACK && before_user != SIZE_MAX) {
		struct bytes entries =
			branch_entries(plan, sample_part(plan, sample, PART_BRANCHES));

		if (entries.size) {
			frames->count = before_user;
			add_branches(frames, user, entries);
		}
	} else if (event_copies_stack(event)) {
		unwind(&frames->rules, machine, thread, event,
		       sample_part(plan, sample, PART_REGS_USER),
		       sample_part(plan, sample, PART_STACK), frames->unwound);
		if (frames->unwound->count)
			frames->count = MIN(frames->count, before_user);
		for (size_t i = 0; i < frames->unwound->count; i++)
			add(frames, frames->unwound->addresses[i], user);
	}
	if (!frames->count)
		add(frames, sample_word(plan, sample, PART_IP, 0),
		    machine_maps(machine, thread, record_cpumode(sample)));
}

void frames_free(struct frames *frames)
{
	rules_free(&frames->rules);
	free(frames->all);
	free(frames->unwound);
}
