#include "report/compare/causes.h"

#include "base/memory.h"
#include "report/compare/moves.h"

#include <math.h>

/* Where both have changed about alike, self says more: the change is in the function's own code. */
#define SELF_PREFERENCE 1.05

/* The order of the report. */
enum rank {
	RANK_SLOWER,
	RANK_FASTER,
	RANK_RESTRUCTURED,
	RANK_INHERITS_SLOWER,
	RANK_INHERITS_FASTER,
	RANK_UNCLEAR
};

/* Withdraws the verdicts that a move explains. They stay in place until all have been looked at. */
static void discount_moves(struct changes *changes)
{
	bool(*moved)[MEASURES] = alloc_zeroed(changes->count, sizeof(*moved));
	struct moves *moves = NULL;

	for (size_t i = 0; i < changes->count; i++) {
		for (enum measure measure = 0; measure < MEASURES; measure++) {
			if (!changes->findings[i].changes[measure].verdict)
				continue;
			moves = moves ? moves : moves_new(changes);
			moved[i][measure] = moves_explain(moves, &changes->findings[i], measure);
		}
	}
	for (size_t i = 0; i < changes->count; i++) {
		for (enum measure measure = 0; measure < MEASURES; measure++) {
			if (moved[i][measure])
				changes->findings[i].changes[measure].verdict = VERDICT_UNCLEAR;
			changes->findings[i].moved |= moved[i][measure];
		}
	}
	moves_free(moves);
	free(moved);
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
	if (!self->verdict && !finding->moved)
		return MEASURE_SELF;
	return SELF_PREFERENCE * fabs(self->estimate.difference) >= fabs(total->estimate.difference)
	               ? MEASURE_SELF
	               : MEASURE_TOTAL;
}

static double change_in_weight(const struct changes *changes, const double means[SIDES])
{
	return means[SIDE_NEW] / changes->drift - means[SIDE_BASE];
}

/* A stack's change goes to its innermost function with this verdict. */
static void attribute(const struct changes *changes, struct finding **by_function,
                      const struct path *path, enum verdict verdict)
{
	const double means[] = { path_mean(changes->costs, path, SIDE_BASE),
		                 path_mean(changes->costs, path, SIDE_NEW) };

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
	if (one_sided || finding->moved)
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
		finding->moved &= !finding->verdict;
		if (!finding->verdict)
			finding->own_change =
				change_in_weight(changes, finding->function->mean[MEASURE_SELF]);
	}
	attribute_all(changes);
	for (struct finding *finding = changes->findings; finding != end; finding++)
		finding->inherited = inherits(changes, finding);
	sort_array(changes->findings, changes->count, sizeof(*changes->findings), compare_findings);
}
