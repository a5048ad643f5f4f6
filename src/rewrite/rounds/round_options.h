/* What perf-synth-round was asked for. */
#pragma once

#include "format/stat.h"

struct round_options {
	uint64_t interval; /* in nanoseconds; 0 for one final round */
	bool per_cpu;
	bool per_thread;
	bool stat_only;
	struct thread_list threads; /* for `per_thread`, from thread_census.h */
};
