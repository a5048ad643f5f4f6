/*
 * The addresses on a sample's call stack, whichever way it was recorded: as a call chain,
 * as branch records (LBR), or as a copy of the stack.
 */
#pragma once

#include "profile/stack_walk.h"

struct code_address {
	uint64_t address;        /* a caller's lies within its call instruction */
	const struct maps *maps; /* the address space that it lies in */
};

/* Zeroed, it is ready. */
struct call_stack {
	struct code_address *all; /* innermost first */
	size_t count;
	bool truncated;      /* its outer frames are known to be missing */
	size_t chain_length; /* how many addresses the kernel stored */
	struct unwound *unwound;
};

int call_stack_describe(struct call_stack *stack, struct places *places,
                        const struct preamble *preamble);

/* A sample without a call stack gives one address. The machine must have its places. */
void call_stack_collect(struct call_stack *stack, struct machine *machine,
                        const struct thread *thread, const struct event *event,
                        const uint8_t *sample);
void call_stack_free(struct call_stack *stack);
