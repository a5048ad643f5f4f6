/*
 * Turns the addresses of a sample into its stack, in two steps, so that the samples need not wait
 * while another thread loads the kernel's symbols or decompresses debug information.
 *
 * The first step gives an outline: a list of nests in which a place that would have to wait is
 * held as it is. The second looks up what was held. Which places are held, and so every id,
 * depends only on the recording and never on how fast that thread is.
 */
#pragma once

#include "base/id_table.h"
#include "profile/stacks.h"

/* Zeroed but for `stacks`, it is ready. */
struct stack_maker {
	struct stacks *stacks;
	bool may_hold;
	bool is_holding;
	bool kernel_is_loaded;

	struct id_table outlines;
	struct outline *by_outline;
	size_t outline_count;
	uint32_t *held_nests; /* for each place that was ever held: its nest, once looked up */
	size_t held_count;
	struct buffer key;
};

uint32_t stack_maker_outline(struct stack_maker *maker, struct places *places,
                             const struct call_stack *addresses);

/* Waits for the other thread, and looks up the places that are held. */
void stack_maker_stop_holding(struct stack_maker *maker, struct places *places);

/* Not while `is_holding`. NULL for a stack that lacks the --root function. */
const struct stack *stack_maker_stack(struct stack_maker *maker, uint32_t outline);

void stack_maker_free(struct stack_maker *maker);
