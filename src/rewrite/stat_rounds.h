/* The stages of perf-synth-round. */
#pragma once

#include "stream/stage.h"

struct round_options {
	uint64_t interval; /* in nanoseconds; 0 for one final round */
	bool per_cpu;
	bool stat_only;
};

/* For a sampled recording without dummy events: adds the maps, the counts and the rounds. */
struct stage *round_maker_new(struct round_options options, struct stage *next);

/* For a recording that has rounds: keeps those that end a longer interval, and closes the last. */
struct stage *rebinner_new(struct round_options options, struct stage *next);

/* Leaves only what `perf stat report` reads. */
struct stage *stat_only_new(struct stage *next);
