/* Prints folded stacks, sorted by their bytes. */
#pragma once

#include "profile/stacks.h"
#include "stream/out/output.h"

struct folded_line {
	const struct name *head; /* the thread's name, not yet escaped */
	const struct stack *stack;
	uint64_t weight;
};

/* Lines that read the same are added together. */
int print_folded_lines(const struct stacks *stacks, const struct folded_line *lines, size_t count,
                       struct output *output);
