/* The stage that takes one input's records, and translates those that the output needs. */
#pragma once

#include "rewrite/merge/kernel_addresses.h"
#include "rewrite/merge/pids.h"
#include "rewrite/merge/stat_adder.h"

/* What the feeders of one merge share. */
struct merge_plan {
	struct preamble *out;
	struct captures captures;
	const struct capture *clock_source; /* or NULL */
	struct pids pids;
	struct kernel_addresses *kernel;
	struct table build_ids; /* for check_build_id() */
	struct table singles;   /* records that the output takes from one input only */

	struct stage *overlap_remover; /* or NULL */
	struct stat_adder *stat_adder; /* NULL unless the inputs are streams of counts */
};

/* `lane` is the input's lane of the order stage. */
struct stage *feeder_new(struct merge_plan *plan, const struct merge_input *input,
                         struct stage *lane);
