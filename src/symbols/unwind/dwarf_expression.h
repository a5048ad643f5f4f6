/* One frame's registers and the sample's copy of the stack, and DWARF expressions over them. */
#pragma once

#include "symbols/unwind/architecture.h"

#include <elfutils/libdw.h>

struct frame_state {
	uint64_t registers[REGISTER_COUNT];
	uint64_t known; /* a bit per register */
	struct bytes stack;
	uint64_t stack_start;
	bool stack_goes_on; /* the copy has the size that was asked for */
};

static inline bool read_stack(const struct frame_state *state, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - state->stack_start;

	if (offset >= state->stack.size || state->stack.size - offset < 8)
		return false;
	*value = load64(state->stack.data + offset);
	return true;
}

static inline bool read_register(const struct frame_state *state, uint64_t number, uint64_t *value)
{
	if (number >= REGISTER_COUNT || !(state->known >> number & 1))
		return false;
	*value = state->registers[number];
	return true;
}

struct dwarf_expression {
	Dwarf_Op *operations;
	size_t count;
};

/* `*is_value` says whether the result is the value itself, and not where it is stored. */
bool dwarf_expression_evaluate(struct dwarf_expression expression, const struct frame_state *state,
                               uint64_t cfa, uint64_t *result, bool *is_value);
