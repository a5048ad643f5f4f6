/* Counts the call stacks that lack their outer frames, and says how to record whole ones. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The name of the frame that stands for what is missing. */
extern const char truncated_name[];

struct cut_stacks {
	uint64_t all;
	uint64_t short_copies; /* the copy of the stack ended before the stack did */
	uint64_t full_chains;  /* the chain is as long as the kernel lets it be */
	uint64_t wild_chains;  /* likewise, but only because it ran through data */
};

void note_cut_stacks(const struct cut_stacks *cut);
