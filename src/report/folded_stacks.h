/* Adds up weights by call stack, and prints them as flame-graph input. */
#pragma once

#include "report/report.h"

struct fold_options {
	const char *event; /* NULL for the only one with samples */
	bool count;
	bool pids;
	bool tids;
	struct symbol_options symbols;
};

enum { FOLD_NEEDS = NEEDS_MACHINE | NEEDS_FRAMES | NEEDS_COUNTERS };
struct stage *folder_new(struct fold_options options, struct output *output);
