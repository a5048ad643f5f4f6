#include "report/compare/causes.h"

#include "base/memory.h"
#include "report/compare/moves.h"

#include <math.h>

/* Where both have changed about alike, self says more: the change is in the function's own code. */
#define SELF_PREFERENCE 1.05

/* Chance makes this share of a change look moved. */
#define MOVE_MIN 0.05

/* The order of the report. */
enum rank {
	RANK_SLOWER,
	RANK_FASTER,
	RANK_RESTRUCTURED,
	RANK_INHERITS_SLOWER,
	RANK_INHERITS_FASTER,
	RANK_UNCLEAR
};

static double change_in_weight(const struct changes *changes, const double means[SIDES])
{
	return means[SIDE_NEW] / changes->drift - means[SIDE_BASE];
}

/* Puts in a change's place the part of it that no move explains. */
static void discount_move(const struct changes *changes, struct finding *finding,
                          enum measure measure, const struct move to[SIDES])
{
	struct change *change = &finding->changes[measure];
	const double *means = finding->function->mean[measure];
	enum side side = change->estimate.difference > 0 ? SIDE_NEW : SIDE_BASE;
	double gain = fabs(change_in_weight(changes, means));
	struct move move = { fmin(to[side].amount, gain), to[side].beside };
	struct change rest;

	if (!change->tested || move.amount <= MOVE_MIN * gain)
		return;
	if (!change->verdict && move.amount < PLACEMENT_SHARE * changes->costs->mean[side].weight)
		return;
	rest = changes_test_rest(changes, finding->function, measure, side, move);
	if (rest.verdict != change->verdict)
		rest.verdict = VERDICT_UNCLEAR;
	/* Any new function may have taken a little from its neighbours. It is still a new cost. */
	if (rest.verdict && means[!side] == 0 && move.amount < gain / 2)
		return;
	*change = rest;
	change->moved = true;
}

static void discount_moves(struct changes *changes)
{
	struct moves *moves = find_moves(changes);

	for (size_t i = 0; i < changes->count; i++) {
		struct finding *finding = &changes->findings[i];

		for (enum measure measure = 0; measure < MEASURES; measure++)
			discount_move(
				changes, finding, measure,
				moves[finding->function - changes->costs->functions].to[measure]);
	}
	free(moves);
}

/* A slowdown goes before a speed-up, and then the greater change. */
static enum measure telling_measure(const struct finding *finding)
{
	const struct change *self = &finding->changes[MEASURE_SELF];
	const struct change *total = &finding->changes[MEASURE_TOTAL];

	if (!self->tested)
		return MEASURE_TOTAL;
	if (self->verdict != total->verdict)
		return self->verdict == VERDICT_SLOWER || !total->verdict ? MEASURE_SELF
		                                                          : MEASURE_TOTAL;
	if (!self->verdict)
		return total->moved && !self->moved ? MEASURE_TOTAL : MEASURE_SELF;
	return SELF_PREFERENCE * fabs(self->estimate.difference) >= fabs(total->estimate.difference)
	               ? MEASURE_SELF
	               : MEASURE_TOTAL;
}

/* A stack's change goes to its innermost function with this verdict. */
static void attribute(const struct changes *changes, struct finding **by_function,
                      const struct path *path, enum verdict verdict)
{
	const double means[] = { mean_weight(changes->costs, path->sum, SIDE_BASE),
		                 mean_weight(changes->costs, path->sum, SIDE_NEW) };

	for (size_t i = path->depth; i--;) {
		struct finding *finding = by_function[path->functions[i]];

		if (finding && finding->verdict == verdict &&
		    (i == path->depth - 1 || finding->changes[MEASURE_TOTAL].verdict == verdict)) {
			finding->own_change += change_in_weight(changes, means);
			return;
		}
	}
}

static void attribute_all(struct changes *changes)
{
	const struct costs *costs = changes->costs;
	struct finding **by_function =
		alloc_zeroed(costs->function_count, sizeof(struct finding *));

	for (size_t i = 0; i < changes->count; i++)
		by_function[changes->findings[i].function - costs->functions] =
			&changes->findings[i];
	TABLE_FOR_EACH(struct path, path, &costs->paths) {
		attribute(changes, by_function, path, VERDICT_SLOWER);
		attribute(changes, by_function, path, VERDICT_FASTER);
	}
	free(by_function);
}

static bool inherits(const struct changes *changes, const struct finding *finding)
{
	double whole = change_in_weight(changes, finding->function->mean[MEASURE_TOTAL]);

	if (!finding->verdict || finding->changes[MEASURE_SELF].verdict == finding->verdict)
		return false;
	return finding->verdict == VERDICT_SLOWER ? finding->own_change < whole / 2
	                                          : finding->own_change > whole / 2;
}

static enum rank rank_of(const struct finding *finding)
{
	bool one_sided =
		finding_is_only_on(finding, SIDE_BASE) || finding_is_only_on(finding, SIDE_NEW);

	if (finding->verdict && !finding->inherited)
		return finding->verdict == VERDICT_SLOWER ? RANK_SLOWER : RANK_FASTER;
	if (one_sided || (finding->moved && !finding->verdict))
		return RANK_RESTRUCTURED;
	if (finding->verdict)
		return finding->verdict == VERDICT_SLOWER ? RANK_INHERITS_SLOWER
		                                          : RANK_INHERITS_FASTER;
	return RANK_UNCLEAR;
}

/* Of the callers that inherit one change, the nearest has changed by the greatest factor. */
static double importance(const struct finding *finding)
{
	return fabs(finding->inherited ? finding->changes[MEASURE_TOTAL].estimate.difference
	                               : finding->own_change);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;

	if (rank_of(a) != rank_of(b))
		return COMPARE(rank_of(a), rank_of(b));
	if (a->inherited != b->inherited)
		return COMPARE(a->inherited, b->inherited);
	if (importance(a) != importance(b))
		return COMPARE(importance(b), importance(a));
	return strcmp(a->function->name, b->function->name);
}

void find_causes(struct changes *changes)
{
	struct finding *end = changes->count ? changes->findings + changes->count : NULL;

	discount_moves(changes);
	for (struct finding *finding = changes->findings; finding != end; finding++) {
		finding->measure = telling_measure(finding);
		finding->verdict = finding->changes[finding->measure].verdict;
		finding->moved = finding->changes[finding->measure].moved;
		if (!finding->verdict)
			finding->own_change =
				change_in_weight(changes, finding->function->mean[MEASURE_SELF]);
	}
	attribute_all(changes);
	for (struct finding *finding = changes->findings; finding != end; finding++)
		finding->inherited = inherits(changes, finding);
	sort_array(changes->findings, changes->count, sizeof(*changes->findings), compare_findings);
}
