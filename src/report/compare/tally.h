/* What one run cost, by call stack. A recording and folded text both come to this. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "profile/stack_options.h"

/* Folded text tells only the samples, and then that is the weight too. */
struct cost {
	double weight;
	double samples;
};

static inline void cost_add(struct cost *sum, struct cost more)
{
	sum->weight += more.weight;
	sum->samples += more.samples;
}

/* Gives each distinct text a number, from 0. Zeroed, it is empty. */
struct numbering {
	struct table numbers;
	const char **texts;
	size_t count;
};

uint32_t numbering_obtain(struct numbering *numbering, struct bytes text);
void numbering_free(struct numbering *numbering);

/* Zeroed, it is empty. */
struct tally {
	char *name; /* of the operand */
	struct numbering functions;
	struct table stacks; /* a cost, by the uint32_t numbers of its functions, outermost first */
	struct cost total;

	/* Only a recording tells these. */
	char *event;
	bool counts_time;
	bool incomplete;   /* it was salvaged, and nothing tells how much is missing */
	double grain;      /* if durations were measured: how much of one is worth a sample */
	double lost_share; /* of the samples */
	uint64_t start_time;

	struct table frames; /* a function's number plus one, by the text of a frame */
};

/* The number of the function that a frame's text stands for. */
uint32_t tally_function(struct tally *tally, struct bytes frame);
void tally_add(struct tally *tally, struct bytes functions, struct cost cost);
void tally_free(struct tally *tally);

/* Does to folded stacks what --root and --short-names do to a recording's. */
void tally_reshape(struct tally *tally, struct stack_options options);
