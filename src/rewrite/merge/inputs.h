/* The inputs of a merge, as far as a look at their start tells. */
#pragma once

#include "stream/in/survey.h"

struct merge_input {
	size_t index;
	struct recording *recording;
	const char *name;
	struct survey survey;
	const struct preamble *preamble; /* the survey's */
	uint32_t *events;                /* each one's index in the output: see events.h */
};

struct merge_inputs {
	struct merge_input *all;
	size_t count;
};

#define FOR_EACH_INPUT(input, inputs)                                                              \
	for (struct merge_input *input = (inputs)->all; input < (inputs)->all + (inputs)->count;   \
	     input++)

/* Leaves out a recording without a preamble, which then has its damage to report. */
int merge_inputs_survey(struct merge_inputs *inputs, struct recording *recordings, size_t count);
void merge_inputs_free(struct merge_inputs *inputs);

/* Says which two inputs cannot be merged, and gives -1. */
#define refuse(a, b, format, ...)                                                                  \
	fail("cannot merge %s and %s: " format, (a)->name, (b)->name, ##__VA_ARGS__)
