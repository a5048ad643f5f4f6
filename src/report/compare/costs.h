/* The runs of both sides, with their functions and stacks matched by name. */
#pragma once

#include "report/compare/tally.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

/* A function's own cost, and that together with all that it calls. */
enum measure { MEASURE_SELF, MEASURE_TOTAL, MEASURES };

static inline const char *measure_name(enum measure measure)
{
	return measure == MEASURE_SELF ? "self" : "total";
}

/* A smaller share of the total has too few samples to be tested. */
#define TESTED_SHARE 0.005

struct function_costs {
	const char *name;
	double mean[MEASURES][SIDES];  /* per run */
	struct cost *by_run[MEASURES]; /* NULL unless it has TESTED_SHARE on some side */
	size_t seen_in;                /* keeps a recursion from counting twice */
	bool occurs[SIDES];
};

/* A call stack. */
struct path {
	const uint32_t *functions; /* outermost first */
	size_t depth;
	struct cost sum[SIDES]; /* of all runs */
	uint64_t runs[SIDES];   /* a bit for each that has it; beyond 64, runs share them */
};

/* The run of a side in which something was worst. */
struct flaw {
	double share;
	const char *run;
};

struct costs {
	const char *event; /* NULL if the weights are counts of samples */
	bool counts_time;
	bool has_waits; /* or other durations that were measured; `samples` is then what they are
	                   worth */
	bool in_blocks; /* one side's recordings were all made before the other's */

	size_t runs[SIDES];
	size_t run_count;    /* of both; in arrays by run, the base's come first */
	struct cost *totals; /* by run */
	struct cost mean[SIDES];
	double samples[SIDES]; /* per run, as they were recorded */
	struct flaw lost[SIDES];
	struct flaw unnamed[SIDES];
	const char *incomplete; /* the first such run, or NULL */

	struct numbering names;
	struct function_costs *functions; /* by the number of the name */
	size_t function_count;
	struct table paths;
};

/* Fails if the runs cannot be compared. They must outlive `costs`, which is freed in any case. */
int costs_match(struct costs *costs, const struct tally *tallies, const size_t runs[SIDES]);
void costs_free(struct costs *costs);

static inline enum side side_of_run(const struct costs *costs, size_t run)
{
	return run < costs->runs[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
}

/* Per run. */
static inline double mean_weight(const struct costs *costs, const struct cost sum[SIDES],
                                 enum side side)
{
	return sum[side].weight / (double)costs->runs[side];
}
