/* What perf-export is asked to write. */
#pragma once

#include "profile/stack_options.h"
#include "symbols/options.h"

struct export_options {
	const char *events; /* a pattern, or NULL for all */
	bool count;         /* weigh each sample as 1 */
	bool gzip;
	struct symbol_options symbols;
	struct stack_options stacks;
};
