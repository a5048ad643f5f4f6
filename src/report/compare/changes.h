/*
 * Tests each cost for a change beyond noise, with Welch's test on its logarithm in each run.
 *
 * Most of the noise between runs is the machine's speed, which moves all functions together. So a
 * function is tested twice: as it is, and relative to the *bulk*, which is the program without the
 * functions that stand out. The second test finds much smaller changes. It would also take a faster
 * bulk for a slower function, so it counts only if the plain cost has moved that way too.
 */
#pragma once

#include "report/compare/costs.h"
#include "report/compare/statistics.h"

/* The chance of any verdict about the total when nothing has changed; likewise of all functions. */
#define FALSE_VERDICT_CHANCE 0.01

/*
 * A function's change must also be this share of the total. Where a build happens to lie in memory
 * shifts small costs between functions, alike in every run, so that no number of runs evens it out.
 * Two copies of one Lua interpreter have differed by 23% in a function with a 1% share.
 */
#define PLACEMENT_SHARE 0.004

/* Reports tell the smallest change that could be found in a function with this share. */
#define EXAMPLE_SHARE 0.05

enum verdict { VERDICT_UNCLEAR, VERDICT_SLOWER, VERDICT_FASTER };

static inline const char *verdict_name(enum verdict verdict)
{
	return verdict == VERDICT_SLOWER   ? "slower"
	       : verdict == VERDICT_FASTER ? "faster"
	                                   : "unclear";
}

static inline enum verdict verdict_of_gain(enum side side)
{
	return side == SIDE_NEW ? VERDICT_SLOWER : VERDICT_FASTER;
}

/* Cost that one side has under a function's name, and the other elsewhere. In weight per run. */
struct move {
	double amount;
	double beside; /* what is left of the functions that it was split from */
};

/* Changes are logarithms of new over base. */
struct change {
	bool tested;
	enum verdict verdict;
	struct estimate estimate; /* the one of the two below that the verdict rests on */
	double margin;            /* of that estimate */
	double limit;             /* the smallest change that would have got a verdict */
	double growth;            /* in weight per run */
	struct estimate absolute;
	struct estimate relative;
	bool moved; /* all this is about what a move does not explain */
};

struct finding {
	const struct function_costs *function;
	struct change changes[MEASURES];

	/* See causes.h. */
	enum verdict verdict;
	enum measure measure; /* the one that the verdict is about */
	bool moved;           /* as that measure's change has it */
	bool inherited;       /* most of its change is that of a function that it calls */
	double own_change;    /* in weight per run, without what it inherited */
};

struct changes {
	const struct costs *costs;
	struct change total;
	double alpha;            /* for each test of a function */
	struct estimate example; /* for a typical function of EXAMPLE_SHARE */
	double function_limit;   /* of that function */

	/* How much of the new side's cost to put down to chance: the bulk's change, or else 1. */
	double drift;
	struct cost *bulk; /* by run */
	bool steady;       /* the bulk has not changed beyond noise */

	struct finding *findings; /* for each function that was tested */
	size_t count;
};

void changes_test(struct changes *changes, const struct costs *costs);
void changes_free(struct changes *changes);

static inline double drift_of(const struct changes *changes, enum side side)
{
	return side == SIDE_NEW ? changes->drift : 1;
}

/* Tests a function as if the other side also had under its name what has moved to `side`. */
struct change changes_test_rest(const struct changes *changes,
                                const struct function_costs *function, enum measure measure,
                                enum side side, struct move move);

/* How many runs a side would bring the two limits down to these, or 0 if too many. */
size_t changes_runs_needed(const struct changes *changes, double total_limit,
                           double function_limit);
