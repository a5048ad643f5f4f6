/* What perf-synth-round was asked for. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct round_options {
	uint64_t interval; /* in nanoseconds; 0 for one final round */
	bool per_cpu;
	bool stat_only;
};
