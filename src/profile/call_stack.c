#include "profile/call_stack.h"

#include "base/memory.h"

enum { FRAMES_MAX = RECORD_SIZE_MAX / 8 + UNWIND_FRAMES_MAX + 2, ARM64_LINK_REGISTER = 30 };

/* On arm64, `perf record -g` adds this register and no other. */
static bool has_link_register(const struct event *event)
{
	return plan_has(&event->plan, PART_REGS_USER) && !plan_has(&event->plan, PART_STACK) &&
	       event->attr.sample_regs_user & BIT(ARM64_LINK_REGISTER);
}

int call_stack_describe(struct call_stack *stack, struct places *places,
                        const struct preamble *preamble)
{
	if (!stack->all) {
		stack->all = alloc_resize(NULL, FRAMES_MAX, sizeof(*stack->all));
		stack->unwound = alloc_resize(NULL, 1, sizeof(*stack->unwound));
	}
	FOR_EACH_EVENT(event, preamble)
		if (!places->rules.architecture && has_link_register(event))
			places->rules.architecture = architecture_of(preamble, event);
	return unwind_describe(places, preamble);
}

static void add(struct call_stack *stack, uint64_t address, const struct maps *maps)
{
	stack->all[stack->count++] = (struct code_address){ address, maps };
}

/*
 * Each section starts where the thread was stopped, and goes on with return addresses. Those lie
 * after the call: on the next line, or in the next function if the call never returns. So we step
 * back a byte, unless an unwinder has done so.
 *
 * Gives how many frames came before the user's, or SIZE_MAX if the chain has no user part.
 */
static size_t add_chain(struct call_stack *stack, const struct machine *machine,
                        const struct thread *thread, struct bytes words, bool unwound)
{
	size_t before_user = SIZE_MAX;
	struct code_address *next = stack->all;

	for (struct chain_section section; chain_take_section(&words, &section);) {
		const struct maps *maps = machine_maps(machine, thread, section.mode);
		uint64_t back = !(unwound && section.marker == CONTEXT_USER);

		if (section.marker == CONTEXT_USER)
			before_user = MIN(before_user, (size_t)(next - stack->all));
		for (size_t at = 0; at < section.addresses.size; at += 8)
			*next++ = (struct code_address){
				load64(section.addresses.data + at) - (at ? back : 0), maps
			};
	}
	stack->count = (size_t)(next - stack->all);
	return before_user;
}

/* Each branch is a call that has not returned. They replace the callers in the user's chain. */
static void add_branches(struct call_stack *stack, size_t before_user, const struct maps *maps,
                         struct bytes entries)
{
	/* If the chain does not say where the thread was, the last call's target is the function.
	 */
	if (stack->count == before_user)
		add(stack, load64(entries.data + 8), maps);
	stack->count = before_user + 1;
	for (size_t at = 0; at < entries.size; at += BRANCH_ENTRY_SIZE)
		add(stack, load64(entries.data + at), maps);
}

/* A function that has not set up its frame, as a leaf never does, hides its caller from a chain. */
static void add_leaf_caller(struct call_stack *stack, size_t leaf, struct places *places,
                            const struct event *event, struct bytes registers)
{
	const struct architecture *architecture = places->rules.architecture;
	struct code_address *code = &stack->all[leaf];
	uint64_t earlier = event->attr.sample_regs_user & (BIT(ARM64_LINK_REGISTER) - 1);
	struct cursor cursor = { .rest = registers };
	uint64_t caller;

	if (!architecture || architecture->call_pushes || cursor_u64(&cursor) != REGS_ABI_64 ||
	    !caller_is_in_register(places, code->maps, code->address))
		return;
	cursor_take(&cursor, 8 * (size_t)__builtin_popcountll(earlier));
	caller = cursor_u64(&cursor);
	if (!caller)
		return;
	memmove(code + 1, code, (stack->count++ - leaf) * sizeof(*code));
	code[1].address = without_signature(places, code->maps, caller) - 1;
}

void call_stack_collect(struct call_stack *stack, struct machine *machine,
                        const struct thread *thread, const struct event *event,
                        const uint8_t *sample)
{
	const struct sample_plan *plan = &event->plan;
	const struct maps *user = &thread->process->maps;
	struct bytes words = callchain_words(sample_part(plan, sample, PART_CALLCHAIN));
	size_t before_user = add_chain(stack, machine, thread, words, event_copies_stack(event));

	stack->truncated = chain_is_truncated(words);
	stack->chain_length = event_copies_stack(event) ? 0 : stack->count;
	if (plan->branch_sample_type & BRANCH_CALL_STACK && before_user != SIZE_MAX) {
		struct bytes entries =
			branch_entries(plan, sample_part(plan, sample, PART_BRANCHES));

		if (entries.size)
			add_branches(stack, before_user, user, entries);
	} else if (event_copies_stack(event)) {
		unwind(machine->places, thread, event, sample_part(plan, sample, PART_REGS_USER),
		       sample_part(plan, sample, PART_STACK), stack->unwound);
		if (stack->unwound->count)
			stack->count = MIN(stack->count, before_user);
		for (size_t i = 0; i < stack->unwound->count; i++)
			add(stack, stack->unwound->addresses[i], user);
		stack->truncated |= stack->unwound->truncated;
	} else if (before_user < stack->count && has_link_register(event)) {
		add_leaf_caller(stack, before_user, machine->places, event,
		                sample_part(plan, sample, PART_REGS_USER));
	}
	if (!stack->count)
		add(stack, sample_word(plan, sample, PART_IP, 0),
		    machine_maps(machine, thread, record_cpumode(sample)));
}

void call_stack_free(struct call_stack *stack)
{
	free(stack->all);
	free(stack->unwound);
}
