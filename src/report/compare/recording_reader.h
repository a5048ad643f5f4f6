/* The stage that adds a recording's samples to a tally, with the frames that perf-fold would print.
 */
#pragma once

#include "profile/profile.h"
#include "report/compare/tally.h"

struct recording_options {
	const char *event; /* NULL for the only one with samples */
	struct symbol_options symbols;
	struct stack_options stacks;
};

struct stage *recording_reader_new(struct recording_options options, struct tally *tally);
