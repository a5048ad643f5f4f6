#include "report/compare/gate.h"

#include "base/memory.h"

#include <math.h>

/* In thresholds: how much slower the total, and a function of EXAMPLE_SHARE, may be unnoticed. */
enum { TOTAL_DOUBT_MAX = 2, FUNCTION_DOUBT_MAX = 3 };

static struct gate judge_inputs(const struct costs *costs, struct gate_options options)
{
	if (costs->incomplete)
		return (struct gate){ GATE_UNDECIDED, .subject = costs->incomplete,
			              .reason = copy_string(
					      "is damaged, so some of its cost is missing; record "
					      "it again, or leave it out") };
	for (enum side side = 0; side < SIDES; side++) {
		const struct flaw *unnamed = &costs->unnamed[side];
		const struct flaw *lost = &costs->lost[side];

		if (unnamed->share > options.unnamed_max)
			return (struct gate){
				GATE_UNDECIDED, .subject = unnamed->run,
				.reason = format_string(
					"has %.0f%% of its cost in code without symbols, and %g%% "
					"is allowed; it needs the recorded binaries, with symbols "
					"or debug files",
					100 * unnamed->share, 100 * options.unnamed_max)
			};
		if (lost->share > LOST_MAX)
			return (struct gate){
				GATE_UNDECIDED, .subject = lost->run,
				.reason = format_string(
					"lost %.0f%% of its samples, and %g%% is allowed; record "
					"with larger buffers (perf record -m) or at a lower rate",
					100 * lost->share, 100 * LOST_MAX)
			};
	}
	if (MIN(costs->runs[SIDE_BASE], costs->runs[SIDE_NEW]) < 2)
		return (struct gate){ .result = GATE_UNDECIDED,
			              .reason = copy_string(
					      "one run says nothing of how runs vary; record at "
					      "least five a side, and better ten") };
	return (struct gate){ .result = GATE_PASSED };
}

static bool exceeds(const struct change *change, double threshold)
{
	return change->verdict == VERDICT_SLOWER && change->estimate.difference > log1p(threshold);
}

/* When no one function has most of the total's change, naming one would mislead. */
static bool is_spread_out(const struct changes *changes)
{
	const struct cost *mean = changes->costs->mean;

	return !changes->count ||
	       changes->findings->own_change < (mean[SIDE_NEW].weight - mean[SIDE_BASE].weight) / 2;
}

static struct gate judge_changes(const struct changes *changes, double threshold)
{
	bool blames_total = exceeds(&changes->total, threshold) && is_spread_out(changes);

	for (size_t i = 0; i < changes->count && !blames_total; i++) {
		const struct finding *finding = &changes->findings[i];

		if (exceeds(&finding->changes[finding->measure], threshold))
			return (struct gate){
				GATE_SLOWER, .subject = finding->function->name,
				.reason =
					finding->function->mean[finding->measure][SIDE_BASE] > 0 ||
							finding->moved
						? format_string("is slower by more than %g%%",
				                                100 * threshold)
						: copy_string("is a new cost")
			};
	}
	if (exceeds(&changes->total, threshold))
		return (struct gate){ .result = GATE_SLOWER,
			              .reason =
			                      format_string("the total is slower by more than %g%%",
			                                    100 * threshold) };
	return (struct gate){ .result = GATE_PASSED };
}

static double smallest_limit(const struct changes *changes)
{
	double limit = changes->total.limit;

	for (size_t i = 0; i < changes->count; i++)
		for (enum measure measure = 0; measure < MEASURES; measure++)
			if (changes->findings[i].changes[measure].tested)
				limit = fmin(limit, changes->findings[i].changes[measure].limit);
	return limit;
}

static struct gate ask_for_runs(const struct changes *changes, double threshold, char *problem)
{
	size_t runs = changes_runs_needed(changes, log1p(threshold),
	                                  FUNCTION_DOUBT_MAX * log1p(threshold));
	struct gate gate = { .result = GATE_UNDECIDED };

	gate.reason =
		runs ? format_string(
			       "%s; it takes about %zu runs a side, or longer or steadier ones",
			       problem, runs)
		     : format_string("%s; it takes much longer or steadier runs", problem);
	free(problem);
	return gate;
}

/*
 * Whether it looks far slower, and only its own noise keeps it from a verdict. Any program has
 * small functions that vary wildly, so it must have grown as much as one of EXAMPLE_SHARE would.
 */
static bool is_in_doubt(const struct changes *changes, const struct change *change,
                        double threshold)
{
	double allowed = FUNCTION_DOUBT_MAX * log1p(threshold);

	return change->tested && change->estimate.difference > allowed &&
	       change->growth >
	               expm1(allowed) * EXAMPLE_SHARE * changes->costs->mean[SIDE_BASE].weight;
}

static struct gate doubt(const struct finding *finding, const struct change *change)
{
	return (struct gate){ GATE_UNDECIDED, .subject = finding->function->name,
		              .reason = format_string(
				      "looks %.0f%% slower, but varies too much to tell; "
				      "it takes more runs, or longer or steadier ones",
				      100 * expm1(change->estimate.difference)) };
}

/* Self costs come first, so that a cause is named before its callers. */
static struct gate judge_functions(const struct changes *changes, double threshold)
{
	for (enum measure measure = 0; measure < MEASURES; measure++) {
		for (size_t i = 0; i < changes->count; i++) {
			const struct change *change = &changes->findings[i].changes[measure];

			if (is_in_doubt(changes, change, threshold))
				return doubt(&changes->findings[i], change);
		}
	}
	return (struct gate){ .result = GATE_PASSED };
}

/* Nothing was found. That is worth something only if it could have been. */
static struct gate judge_evidence(const struct changes *changes, double threshold)
{
	double worst = changes->total.estimate.difference + changes->total.margin;

	if (smallest_limit(changes) > log1p(threshold))
		return ask_for_runs(
			changes, threshold,
			format_string(
				"these runs are too few or too short to show a change of %g%%",
				100 * threshold));
	if (worst > TOTAL_DOUBT_MAX * log1p(threshold))
		return ask_for_runs(
			changes, threshold,
			format_string("these runs vary so much that the total may be %.0f%% slower",
		                      100 * expm1(worst)));
	/* The error alone, since no more runs would lower the rest of that function's limit. */
	if (estimate_margin(changes->example, changes->alpha) >
	    FUNCTION_DOUBT_MAX * log1p(threshold))
		return ask_for_runs(
			changes, threshold,
			format_string(
				"these runs would miss even %.0f%% in a function with a %g%% share",
				100 * expm1(changes->function_limit), 100 * EXAMPLE_SHARE));
	return judge_functions(changes, threshold);
}

struct gate gate_decide(const struct changes *changes, struct gate_options options)
{
	struct gate gate = { .result = GATE_NONE };

	if (options.threshold > 0)
		gate = judge_inputs(changes->costs, options);
	if (gate.result == GATE_PASSED)
		gate = judge_changes(changes, options.threshold);
	if (gate.result == GATE_PASSED)
		gate = judge_evidence(changes, options.threshold);
	if (gate.result == GATE_PASSED)
		gate.reason = format_string("nothing is slower by more than %g%%, beyond noise",
		                            100 * options.threshold);
	gate.threshold = options.threshold;
	return gate;
}
