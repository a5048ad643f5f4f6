/* Adds up weights by call stack, and prints them as flame-graph input. */
#pragma once

#include "profile/stack_options.h"
#include "stream/out/output.h"
#include "stream/stage.h"
#include "symbols/options.h"

struct fold_options {
	const char *event; /* NULL for the only one with samples */
	bool count;
	bool pids;
	bool tids;
	struct symbol_options symbols;
	struct stack_options stacks;
};

struct stage *folded_stacks_new(struct fold_options options, struct output *output);
