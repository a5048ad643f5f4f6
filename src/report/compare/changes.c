#include "report/compare/changes.h"

#include "base/memory.h"
#include "symbols/places.h"

#include <math.h>

/* In standard errors: how far from the typical change a function is left out of the bulk. */
enum { OUTSTANDING = 3, RUNS_NEEDED_MAX = 1000 };

struct tester {
	const struct costs *costs;
	double *logs;      /* room for a value per run */
	struct cost *bulk; /* by run */
	bool steady;       /* the bulk has not changed beyond noise */
	double alpha;      /* for each test of a function */

	/* The share of a side's cost that is only assumed, and so has no variance of its own. */
	double assumed[SIDES];
};

/* Half a sample is added, so that a run without any has a logarithm. */
static double log_weight(const struct costs *costs, const struct cost *by_run, size_t run)
{
	return log(by_run[run].weight + costs->totals[run].weight / costs->totals[run].samples / 2);
}

/* What counting alone gives the logarithm. Runs that vary less do so by luck. */
static double poisson_variance(const struct cost *by_run, size_t count)
{
	double samples = 0;

	for (size_t run = 0; run < count; run++)
		samples += by_run[run].samples;
	return 1 / (samples / (double)count + 0.5);
}

static struct summary summarize_side(const struct tester *tester, enum side side,
                                     const struct cost *by_run, const struct cost *per)
{
	const struct costs *costs = tester->costs;
	size_t first = side == SIDE_BASE ? 0 : costs->runs[SIDE_BASE];
	size_t count = costs->runs[side];
	double least = poisson_variance(by_run + first, count) +
	               (per ? poisson_variance(per + first, count) : 0);
	struct summary summary;

	for (size_t run = first; run < first + count; run++)
		tester->logs[run] =
			log_weight(costs, by_run, run) - (per ? log_weight(costs, per, run) : 0);
	summary = summarize(tester->logs + first, count);
	summary.variance = fmax(summary.variance, least);
	return summary;
}

/* The change of a cost, or with `per` of its ratio to that. */
static struct estimate estimate(const struct tester *tester, const struct cost *by_run,
                                const struct cost *per)
{
	struct summary sides[] = { summarize_side(tester, SIDE_BASE, by_run, per),
		                   summarize_side(tester, SIDE_NEW, by_run, per) };

	for (enum side side = 0; side < SIDES; side++)
		sides[side].variance =
			fmax(sides[side].variance, tester->assumed[side] * sides[!side].variance);
	return welch(sides[SIDE_BASE], sides[SIDE_NEW]);
}

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* Of two middle values, the one nearer to 0. It frees the array. */
static double take_median(double *values, size_t count)
{
	double median = 0;

	sort_array(values, count, sizeof(*values), compare_doubles);
	if (count)
		median = values[fabs(values[count / 2]) < fabs(values[(count - 1) / 2])
		                        ? count / 2
		                        : (count - 1) / 2];
	free(values);
	return median;
}

static bool has_own_cost_on_both_sides(const struct function_costs *function)
{
	return function->by_run[MEASURE_SELF] && function->mean[MEASURE_SELF][SIDE_BASE] > 0 &&
	       function->mean[MEASURE_SELF][SIDE_NEW] > 0;
}

static double typical_share_change(const struct tester *tester)
{
	const struct costs *costs = tester->costs;
	double *differences = NULL;
	size_t count = 0;

	for (size_t i = 0; i < costs->function_count; i++)
		if (has_own_cost_on_both_sides(&costs->functions[i]))
			*APPEND(differences, count) =
				estimate(tester, costs->functions[i].by_run[MEASURE_SELF], NULL)
					.difference;
	return take_median(differences, count) - estimate(tester, costs->totals, NULL).difference;
}

static void find_bulk(struct tester *tester)
{
	const struct costs *costs = tester->costs;
	double typical = typical_share_change(tester);

	tester->bulk = copy_bytes(costs->totals, costs->run_count * sizeof(*costs->totals));
	for (size_t i = 0; i < costs->function_count; i++) {
		const struct cost *self = costs->functions[i].by_run[MEASURE_SELF];
		struct estimate share;

		if (!self)
			continue;
		share = estimate(tester, self, costs->totals);
		if (fabs(share.difference - typical) <= OUTSTANDING * share.error)
			continue;
		for (size_t run = 0; run < costs->run_count; run++) {
			tester->bulk[run].weight =
				fmax(tester->bulk[run].weight - self[run].weight, 0);
			tester->bulk[run].samples =
				fmax(tester->bulk[run].samples - self[run].samples, 0);
		}
	}
}

static void conclude(struct change *change, struct estimate estimate, double margin)
{
	change->tested = true;
	change->estimate = estimate;
	change->margin = margin;
	if (fabs(estimate.difference) > margin)
		change->verdict = estimate.difference > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

/* `agreement` is the plain change over the relative one. */
static bool may_trust_relative(const struct tester *tester, double agreement,
                               bool plain_has_verdict)
{
	return tester->steady ? agreement >= 0.5 : agreement >= 1 && !plain_has_verdict;
}

/* `share` is the function's, on the side where it is greater. */
static double function_margin(const struct tester *tester, struct estimate estimate, double share)
{
	return fmax(estimate_margin(estimate, tester->alpha), -log1p(-PLACEMENT_SHARE / share));
}

static struct change test_cost(const struct tester *tester, const struct cost *by_run,
                               const double means[SIDES])
{
	struct change change = { .absolute = estimate(tester, by_run, NULL),
		                 .relative = estimate(tester, by_run, tester->bulk) };
	const struct cost *whole = tester->costs->mean;
	double share = fmax(means[SIDE_BASE] / whole[SIDE_BASE].weight,
	                    means[SIDE_NEW] / whole[SIDE_NEW].weight);
	double plain = change.absolute.difference;
	double plain_margin = function_margin(tester, change.absolute, share);
	double relative_margin = function_margin(tester, change.relative, share);
	bool plain_has_verdict = fabs(plain) > plain_margin;

	if (fabs(change.relative.difference) > relative_margin &&
	    (!plain_has_verdict || change.relative.error < change.absolute.error) &&
	    may_trust_relative(tester, plain / change.relative.difference, plain_has_verdict))
		conclude(&change, change.relative, relative_margin);
	else
		conclude(&change, change.absolute, plain_margin);
	/* What is most of the bulk hardly changes relative to it. */
	change.limit = share > 0.5 ? plain_margin : fmin(plain_margin, relative_margin);
	change.growth = means[SIDE_NEW] - means[SIDE_BASE];
	return change;
}

static size_t count_tests(const struct costs *costs)
{
	size_t count = 0;

	for (size_t i = 0; i < costs->function_count; i++) {
		const struct function_costs *function = &costs->functions[i];
		bool calls_others = function->mean[MEASURE_SELF][SIDE_BASE] !=
		                            function->mean[MEASURE_TOTAL][SIDE_BASE] ||
		                    function->mean[MEASURE_SELF][SIDE_NEW] !=
		                            function->mean[MEASURE_TOTAL][SIDE_NEW];

		count += function->by_run[MEASURE_SELF] != NULL;
		count += function->by_run[MEASURE_TOTAL] && calls_others;
	}
	return MAX(count, 1);
}

/* For a function of EXAMPLE_SHARE that varies as much more than by counting as is typical here. */
static struct estimate estimate_example(const struct tester *tester)
{
	const struct costs *costs = tester->costs;
	struct summary sides[SIDES];

	for (enum side side = 0; side < SIDES; side++) {
		double *excesses = NULL;
		size_t count = 0;

		for (size_t i = 0; i < costs->function_count; i++) {
			const struct function_costs *function = &costs->functions[i];

			if (has_own_cost_on_both_sides(function))
				*APPEND(excesses, count) =
					summarize_side(tester, side, function->by_run[MEASURE_SELF],
				                       tester->bulk)
						.variance *
					function->mean[MEASURE_SELF][side] /
					costs->mean[side].weight;
		}
		sides[side] = (struct summary){
			.count = (double)costs->runs[side],
			.variance =
				fmax(take_median(excesses, count), 1 / costs->mean[side].samples) /
				EXAMPLE_SHARE,
		};
	}
	return welch(sides[SIDE_BASE], sides[SIDE_NEW]);
}

static void test_functions(struct changes *changes, const struct tester *tester)
{
	for (size_t i = 0; i < tester->costs->function_count; i++) {
		const struct function_costs *function = &tester->costs->functions[i];
		/* As a caller, this is mostly what unwinding without frame pointers makes up. */
		bool is_unknown = !strcmp(function->name, unknown_name);
		struct finding *finding;

		if (!function->by_run[is_unknown ? MEASURE_SELF : MEASURE_TOTAL])
			continue;
		finding = APPEND(changes->findings, changes->count);
		finding->function = function;
		for (enum measure measure = 0; measure < MEASURES; measure++)
			if (function->by_run[measure] && !(is_unknown && measure == MEASURE_TOTAL))
				finding->changes[measure] = test_cost(
					tester, function->by_run[measure], function->mean[measure]);
	}
}

void changes_test(struct changes *changes, const struct costs *costs)
{
	struct tester tester = {
		.costs = costs,
		.logs = alloc_zeroed(costs->run_count, sizeof(double)),
		.alpha = FALSE_VERDICT_CHANCE / (double)count_tests(costs),
	};
	struct estimate total = estimate(&tester, costs->totals, NULL);
	struct estimate bulk;

	*changes = (struct changes){ .costs = costs };
	changes->total.limit = estimate_margin(total, FALSE_VERDICT_CHANCE);
	conclude(&changes->total, total, changes->total.limit);

	find_bulk(&tester);
	bulk = estimate(&tester, tester.bulk, NULL);
	tester.steady = estimate_p(bulk) >= FALSE_VERDICT_CHANCE;
	changes->drift = tester.steady ? exp(bulk.difference) : 1;
	changes->alpha = tester.alpha;
	changes->example = estimate_example(&tester);
	changes->function_limit = function_margin(&tester, changes->example, EXAMPLE_SHARE);
	test_functions(changes, &tester);
	free(tester.logs);
	changes->bulk = tester.bulk;
	changes->steady = tester.steady;
}

/* Adds a mean weight to a side's runs, to each as the machine's speed was in it. */
static void spread(const struct changes *changes, struct cost *by_run, enum side side,
                   double weight)
{
	const struct costs *costs = changes->costs;
	const struct cost *whole = &costs->mean[side];
	double bulk = 0;

	for (size_t run = 0; run < costs->run_count; run++)
		if (side_of_run(costs, run) == side)
			bulk += changes->bulk[run].weight / (double)costs->runs[side];
	for (size_t run = 0; run < costs->run_count; run++) {
		double part = bulk > 0 ? weight * changes->bulk[run].weight / bulk : weight;

		if (side_of_run(costs, run) == side)
			cost_add(&by_run[run],
			         (struct cost){ part, part * whole->samples / whole->weight });
	}
}

struct change changes_test_rest(const struct changes *changes,
                                const struct function_costs *function, enum measure measure,
                                enum side side, struct move move)
{
	const struct costs *costs = changes->costs;
	struct tester tester = {
		.costs = costs,
		.logs = alloc_zeroed(costs->run_count, sizeof(double)),
		.bulk = changes->bulk,
		.steady = changes->steady,
		.alpha = changes->alpha,
	};
	struct cost *by_run =
		copy_bytes(function->by_run[measure], costs->run_count * sizeof(*by_run));
	double means[SIDES];
	struct change change;

	for (enum side each = 0; each < SIDES; each++) {
		double added =
			(move.beside + (each == side ? 0 : move.amount)) * drift_of(changes, each);

		spread(changes, by_run, each, added);
		means[each] = function->mean[measure][each] + added;
	}
	tester.assumed[!side] = move.amount / (move.amount + function->mean[measure][!side]);
	change = test_cost(&tester, by_run, means);
	free(by_run);
	free(tester.logs);
	return change;
}

void changes_free(struct changes *changes)
{
	free(changes->findings);
	free(changes->bulk);
}

/* The margin that an estimate would have with `count` runs a side. */
static double margin_with(const struct changes *changes, struct estimate estimate, double alpha,
                          size_t count)
{
	const size_t *runs = changes->costs->runs;
	double variance =
		pow(estimate.error, 2) / (1 / (double)runs[SIDE_BASE] + 1 / (double)runs[SIDE_NEW]);
	struct summary side = { (double)count, 0, variance };

	return estimate_margin(welch(side, side), alpha);
}

size_t changes_runs_needed(const struct changes *changes, double total_limit, double function_limit)
{
	const size_t *runs = changes->costs->runs;

	for (size_t count = MIN(runs[SIDE_BASE], runs[SIDE_NEW]) + 1; count <= RUNS_NEEDED_MAX;
	     count += 1 + count / 20)
		if (margin_with(changes, changes->total.estimate, FALSE_VERDICT_CHANCE, count) <=
		            total_limit &&
		    margin_with(changes, changes->example, changes->alpha, count) <= function_limit)
			return count;
	return 0;
}
