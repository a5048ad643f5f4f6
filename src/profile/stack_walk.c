#include "profile/stack_walk.h"

#include "base/memory.h"

/* A frame that seems larger than a whole stack usually is comes from a wild pointer. */
enum { FRAME_SIZE_MAX = 8 * MIB };

int unwind_describe(struct places *places, const struct preamble *preamble)
{
	struct rules *rules = &places->rules;

	FOR_EACH_EVENT(event, preamble)
		if (!rules->architecture && event_copies_stack(event) &&
		    !(rules->architecture = architecture_of(preamble, event)))
			return -1;
	return 0;
}

static void load_registers(const struct architecture *architecture, uint64_t mask,
                           struct bytes part, struct frame_state *state)
{
	uint8_t position[64];
	uint8_t count = 0;

	for (uint64_t rest = mask; rest; rest &= rest - 1)
		position[__builtin_ctzll(rest)] = ++count;
	state->known = 0;
	for (unsigned number = 0; number <= architecture->program_counter; number++) {
		unsigned bit = architecture->perf_register[number];

		if (mask >> bit & 1) {
			state->registers[number] = load64(part.data + 8 * (size_t)position[bit]);
			state->known |= BIT(number);
		}
	}
}

static bool find_cfa(const struct unwind_rule *rule, const struct frame_state *state, uint64_t *cfa)
{
	bool is_value;

	if (rule->cfa_expression.count)
		return dwarf_expression_evaluate(rule->cfa_expression, state, 0, cfa, &is_value);
	if (!read_register(state, rule->cfa_register, cfa))
		return false;
	*cfa += (uint64_t)rule->cfa_offset;
	return true;
}

static bool restore(const struct saved_register *saved, const struct frame_state *state,
                    uint64_t cfa, uint64_t *value)
{
	uint64_t address = cfa + (uint64_t)(int64_t)saved->offset;
	bool is_value = false;

	if (saved->expression.count &&
	    !dwarf_expression_evaluate(saved->expression, state, cfa, &address, &is_value))
		return false;
	*value = address;
	if (is_value || read_stack(state, address, value))
		return true;
	/* An epilogue has popped it already, and compilers do not say so. */
	return address < state->stack_start && read_register(state, saved->number, value);
}

/* Turns the state into the caller's. */
static bool step(const struct architecture *architecture, const struct unwind_rule *rule,
                 struct frame_state *state, bool innermost)
{
	uint64_t below = state->registers[architecture->stack_pointer];
	uint64_t known = state->known;
	uint64_t values[REGISTER_COUNT];
	uint64_t cfa;
	uint64_t caller;

	if (!find_cfa(rule, state, &cfa) || (rule->guessed && cfa % 8))
		return false;
	for (size_t i = 0; i < rule->saved_count; i++) {
		uint64_t bit = BIT(rule->saved[i].number);

		values[i] = 0;
		known = restore(&rule->saved[i], state, cfa, &values[i]) ? known | bit
		                                                         : known & ~bit;
	}
	state->registers[architecture->stack_pointer] = cfa;
	for (size_t i = 0; i < rule->saved_count; i++)
		state->registers[rule->saved[i].number] = values[i];
	state->known = known;
	if (!read_register(state, rule->return_address, &caller))
		return false;
	state->registers[architecture->program_counter] = caller;
	/* Each frame lies above the last, which is what ends a loop. Only a leaf may have none. */
	cfa = state->registers[architecture->stack_pointer];
	return caller && (cfa > below || (cfa == below && innermost));
}

/*
 * As step(), several times faster, but it forgets the registers that plain rules do not need.
 * If it gives false, it has changed nothing.
 */
static bool step_plainly(const struct architecture *architecture, struct plain_rule rule,
                         struct frame_state *state)
{
	uint64_t *registers = state->registers;
	uint64_t frame_pointer = registers[architecture->frame_pointer];
	uint64_t cfa;
	uint64_t caller;

	if (!rule.return_address_at || !read_register(state, rule.cfa_register, &cfa))
		return false;
	cfa += (uint64_t)rule.cfa_offset;
	if (cfa <= registers[architecture->stack_pointer] || cfa % 8 ||
	    !read_stack(state, cfa + (uint64_t)rule.return_address_at, &caller) || !caller ||
	    (rule.frame_pointer_at &&
	     !read_stack(state, cfa + (uint64_t)rule.frame_pointer_at, &frame_pointer)))
		return false;
	registers[architecture->stack_pointer] = cfa;
	registers[architecture->frame_pointer] = frame_pointer;
	registers[architecture->program_counter] = caller;
	state->known = BIT(architecture->stack_pointer) | BIT(architecture->program_counter) |
	               (BIT(architecture->frame_pointer) &
	                (rule.frame_pointer_at ? UINT64_MAX : state->known));
	return true;
}

/* The recording does not say how wide addresses are, so we try what kernels are built with. */
uint64_t without_signature(struct places *places, const struct maps *maps, uint64_t address)
{
	static const uint8_t widths[] = { 52, 48, 47, 42, 39, 36 };

	for (size_t i = 0; i < COUNT_OF(widths); i++) {
		uint64_t plain = address & (BIT(widths[i]) - 1);

		if (places_find(places, maps, plain - 1)->file)
			return plain;
	}
	return address;
}

bool caller_is_in_register(struct places *places, const struct maps *maps, uint64_t address)
{
	const struct unwind_rule *rule = place_rule(places, places_find(places, maps, address));

	if (rule->if_stopped_here)
		rule = rule->if_stopped_here;
	for (size_t i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].number == rule->return_address)
			return false;
	return !rule->unavailable && !rule->outermost &&
	       rule->return_address == places->rules.architecture->return_address;
}

/* Without call-frame information, a frame beyond the top of the stack is a wrong guess. */
static bool ends_beyond_copy(const struct unwind_rule *rule, const struct frame_state *state)
{
	uint64_t cfa;

	return (!rule->guessed || state->stack_goes_on) && find_cfa(rule, state, &cfa) &&
	       cfa - (state->stack_start + state->stack.size) - 1 < FRAME_SIZE_MAX;
}

/* False if a rule failed, which may be for want of a register that was forgotten. */
static bool walk(struct places *places, const struct maps *maps, struct frame_state state,
                 bool plainly, struct unwound *result)
{
	const struct architecture *architecture = places->rules.architecture;
	bool stopped_here = true;
	bool guessed = false;

	for (result->count = 0; result->count < UNWIND_FRAMES_MAX;) {
		uint64_t address = state.registers[architecture->program_counter];
		const struct unwind_rule *rule;
		struct place *place;
		bool beyond;

		if (architecture->signs_addresses && !stopped_here)
			address = without_signature(places, maps, address);
		address -= !stopped_here;
		place = places_find(places, maps, address);
		if (result->count &&
		    (!place->file || (guessed && place->file->kind == MAPPED_DATA)))
			return true;
		rule = place_rule(places, place);
		result->addresses[result->count++] = address;
		if (plainly && step_plainly(architecture, place->plain_rule, &state)) {
			stopped_here = false;
			guessed = place->plain_rule.guessed;
			continue;
		}
		if (stopped_here && rule->if_stopped_here)
			rule = rule->if_stopped_here;
		if (rule->unavailable && place->file)
			result->blocked_by = place->file->path;
		if (rule->unavailable || rule->outermost)
			return true;
		beyond = ends_beyond_copy(rule, &state);
		if (!step(architecture, rule, &state, stopped_here))
			return result->truncated = beyond;
		stopped_here = rule->signal_frame;
		guessed = rule->guessed;
	}
	return result->truncated = true;
}

/*
 * A JIT compiler may make its code unexecutable for a moment, so the walk tries to go through data.
 * But where that leads nowhere, the address was no return address.
 */
static void drop_final_data(struct places *places, const struct maps *maps, struct unwound *result)
{
	if (result->count > 1 &&
	    places_find(places, maps, result->addresses[result->count - 1])->file->kind ==
	            MAPPED_DATA)
		result->count--;
}

void unwind(struct places *places, const struct thread *thread, const struct event *event,
            struct bytes registers, struct bytes stack, struct unwound *result)
{
	const struct architecture *architecture = places->rules.architecture;
	uint64_t abi = registers.size ? load64(registers.data) : REGS_ABI_NONE;
	struct frame_state state = { 0 };
	uint64_t address;

	result->count = 0;
	result->truncated = false;
	result->blocked_by = NULL;
	if (abi == REGS_ABI_NONE)
		return;
	if (abi != REGS_ABI_64) {
		result->blocked_by =
			abi == REGS_ABI_32 ? "32-bit code" : "registers from a later perf";
		return;
	}
	load_registers(architecture, event->attr.sample_regs_user, registers, &state);
	state.stack = stack_contents(stack);
	state.stack_goes_on = stack.size > 8 && state.stack.size == load64(stack.data);
	if (!read_register(&state, architecture->stack_pointer, &state.stack_start) ||
	    !read_register(&state, architecture->program_counter, &address)) {
		result->blocked_by = "registers without the stack pointer and program counter";
		return;
	}
	if (!walk(places, &thread->process->maps, state, true, result))
		walk(places, &thread->process->maps, state, false, result);
	drop_final_data(places, &thread->process->maps, result);
}
