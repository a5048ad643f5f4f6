#include "report/compare/moves.h"

#include "base/memory.h"

#include <math.h>

/*
 * A slowdown is a gain of the new side, and a speed-up a gain of the base. So all is written for
 * `side`, which gains, against the other.
 */

enum {
	CALL_SAMPLES_MIN = 10, /* fewer may be missing from the other side by chance */
	ONE_SIDED_FACTOR = 20,
	INLINING_SPEEDUP_MAX = 10,
	CLIMBS_MAX = 256,
};

/* In standard errors: how much more than it seems a function may have given away. */
#define HIDDEN_LOSS 2.5

#define CALL_LOSS_MIN 0.1
#define CALL_LOSS_ERRORS 3

/* A function that was split off may cost this much more than it took, for the calls and by chance.
 */
#define UNEXPLAINED_SHARE 0.25

struct call {
	uint32_t caller; /* the count of functions, for the outermost */
	uint32_t callee;
	struct cost sum[SIDES];
	uint64_t runs[SIDES];
	size_t seen_in;
};

/* What happened around a function. All is weight per run. */
struct surroundings {
	const struct finding *finding; /* NULL if it was not tested */

	/* The calls that only one side has. */
	double calls_in[SIDES];
	double calls_out[SIDES];
	double callees_out[SIDES]; /* of the latter, the cost that the other side lacks under any
	                              caller */

	/* Each for the side that gains. */
	uint32_t caller[SIDES]; /* the one from which it gains most */
	double gain_from_caller[SIDES];
	double callees_gains[SIDES];       /* of those with a verdict */
	double calls_loss[SIDES];          /* of its calls that clearly lost */
	double callees_hidden_loss[SIDES]; /* the most that one may have lost */
	double split_off[SIDES];           /* what its new calls may have taken from others */
};

struct moves {
	const struct changes *changes;
	uint32_t root;
	struct surroundings *all; /* by function, and one more for the root */
};

static double sign_of(enum side side)
{
	return side == SIDE_NEW ? 1 : -1;
}

static enum verdict verdict_of(enum side side)
{
	return side == SIDE_NEW ? VERDICT_SLOWER : VERDICT_FASTER;
}

static double gain(const struct finding *finding, enum measure measure, enum side side)
{
	return finding->function->mean[measure][side] *
	       -expm1(-sign_of(side) * finding->changes[measure].estimate.difference);
}

static double possible_loss(const struct finding *finding, enum measure measure, enum side side)
{
	const struct change *change;
	double least;

	if (!finding || !finding->changes[measure].tested)
		return 0;
	change = &finding->changes[measure];
	least = fmin(sign_of(side) * change->absolute.difference,
	             sign_of(side) * change->relative.difference);
	return finding->function->mean[measure][!side] *
	       -expm1(least - HIDDEN_LOSS * change->relative.error);
}

static void collect_calls(const struct costs *costs, struct table *calls)
{
	size_t visit = 0;

	TABLE_FOR_EACH(struct path, path, &costs->paths) {
		visit++;
		for (size_t i = 0; i < path->depth; i++) {
			const uint32_t key[] = { i ? path->functions[i - 1]
				                   : (uint32_t)costs->function_count,
				                 path->functions[i] };
			struct call *call;

			if (key[0] == key[1])
				continue;
			call = table_obtain(calls, BYTES_OF(key), sizeof(*call));
			call->caller = key[0];
			call->callee = key[1];
			for (enum side side = 0; side < SIDES && call->seen_in != visit; side++) {
				cost_add(&call->sum[side], path->sum[side]);
				call->runs[side] |= path->runs[side];
			}
			call->seen_in = visit;
		}
	}
}

static double call_mean(const struct costs *costs, const struct call *call, enum side side)
{
	return call->sum[side].weight / (double)costs->runs[side];
}

/* It must be in most runs. Without frame pointers, a run has made-up callers that others lack. */
static bool is_only_on(const struct costs *costs, const struct call *call, enum side side)
{
	return (size_t)__builtin_popcountll(call->runs[side]) > MIN(costs->runs[side], 64) / 2 &&
	       call->sum[side].samples >= CALL_SAMPLES_MIN &&
	       call_mean(costs, call, side) > ONE_SIDED_FACTOR * call_mean(costs, call, !side);
}

/* A call is not tested run by run, so this asks for more than counting and a slower machine
 * explain. */
static bool clearly_loses(const struct costs *costs, const struct call *call, enum side side)
{
	double there = call_mean(costs, call, !side);
	double loss = there - call_mean(costs, call, side);

	return loss > 0 &&
	       loss > there * (CALL_LOSS_MIN + CALL_LOSS_ERRORS / sqrt(call->sum[!side].samples));
}

/* What `side` has more than the other. */
static double net(const double amounts[SIDES], enum side side)
{
	return amounts[side] - amounts[!side];
}

static void take_call(struct moves *moves, const struct call *call, enum side side)
{
	const struct costs *costs = moves->changes->costs;
	struct surroundings *caller = &moves->all[call->caller];
	struct surroundings *callee = &moves->all[call->callee];
	double here = call_mean(costs, call, side);
	double there = call_mean(costs, call, !side);

	if (is_only_on(costs, call, side)) {
		callee->calls_in[side] += here;
		caller->calls_out[side] += here;
		caller->callees_out[side] += fmin(
			here,
			fmax(net(costs->functions[call->callee].mean[MEASURE_TOTAL], side), 0));
	}
	if (clearly_loses(costs, call, side))
		caller->calls_loss[side] += there - here;
	if (here - there > callee->gain_from_caller[side]) {
		callee->gain_from_caller[side] = here - there;
		callee->caller[side] = call->caller;
	}
	if (callee->finding && callee->finding->changes[MEASURE_TOTAL].verdict == verdict_of(side))
		caller->callees_gains[side] += fmax(here - there, 0);
	caller->callees_hidden_loss[side] =
		fmax(caller->callees_hidden_loss[side],
	             fmin(there, possible_loss(callee->finding, MEASURE_TOTAL, side)));
}

/* Whether a function, or the root, gains as a whole: at least half of `amount`, beyond noise. */
static bool gains_too(const struct moves *moves, uint32_t function, enum side side, double amount)
{
	const struct finding *finding = moves->all[function].finding;
	const struct cost *whole = moves->changes->costs->mean;

	if (function == moves->root)
		return moves->changes->total.verdict == verdict_of(side) &&
		       whole[side].weight - whole[!side].weight >= amount / 2;
	return finding && finding->changes[MEASURE_TOTAL].verdict == verdict_of(side) &&
	       gain(finding, MEASURE_TOTAL, side) >= amount / 2;
}

static bool is_mostly_newly_called(const struct moves *moves, uint32_t function, enum side side)
{
	return function != moves->root &&
	       net(moves->all[function].calls_in, side) >
	               moves->changes->costs->functions[function].mean[MEASURE_TOTAL][side] / 2;
}

/* How much of a new call's cost its caller, or another of that one's callees, may have had before.
 */
static double split_off_by(const struct moves *moves, const struct call *call, enum side side)
{
	const struct costs *costs = moves->changes->costs;
	double cost = call_mean(costs, call, side);
	double arrived = cost;
	uint32_t function = call->caller;
	const struct surroundings *caller = &moves->all[function];
	double own_loss = 0;
	double loss;

	/* A caller that is new itself had nothing, so ask the one that it may be split from. */
	for (int i = 0; i < CLIMBS_MAX && is_mostly_newly_called(moves, function, side); i++) {
		arrived = caller->gain_from_caller[side];
		function = caller->caller[side];
		caller = &moves->all[function];
	}
	if (gains_too(moves, function, side, cost))
		return 0;
	if (function != moves->root) {
		const double *self = costs->functions[function].mean[MEASURE_SELF];

		own_loss = fmax(self[!side] - self[side],
		                possible_loss(caller->finding, MEASURE_SELF, side));
	}
	loss = own_loss + fmax(caller->calls_loss[side], caller->callees_hidden_loss[side]);
	/* Its other new calls have had their part of that. */
	return fmax(0, fmin(cost, loss - fmax(caller->calls_out[side] - arrived, 0)));
}

/* The cost of the callees that a function has lost, and that no other has taken over. */
static double vanished_callees(const struct surroundings *around, enum side side)
{
	return fmin(net(around->calls_out, !side), around->callees_out[!side]);
}

/*
 * Whether it may have taken in a function that its caller no longer calls. A callee looks like that
 * if there are no call stacks, and if it calls nothing itself and so has no frame pointer.
 */
static bool took_in_sibling(const struct moves *moves, uint32_t function, enum side side,
                            double amount)
{
	uint32_t caller = moves->all[function].caller[side];
	double vanished = vanished_callees(&moves->all[caller], side);

	return vanished >= amount / 2 &&
	       vanished <= INLINING_SPEEDUP_MAX *
	                           fmax(amount, moves->all[caller].callees_gains[side]) &&
	       !gains_too(moves, caller, side, amount);
}

struct moves *moves_new(const struct changes *changes)
{
	const struct costs *costs = changes->costs;
	struct moves *moves = alloc_zeroed(1, sizeof(*moves));
	struct table calls = { 0 };

	moves->changes = changes;
	moves->root = (uint32_t)costs->function_count;
	moves->all = alloc_zeroed(costs->function_count + 1, sizeof(*moves->all));
	for (size_t i = 0; i <= costs->function_count; i++)
		moves->all[i].caller[SIDE_BASE] = moves->all[i].caller[SIDE_NEW] = moves->root;
	for (size_t i = 0; i < changes->count; i++)
		moves->all[changes->findings[i].function - costs->functions].finding =
			&changes->findings[i];
	collect_calls(costs, &calls);
	TABLE_FOR_EACH(struct call, call, &calls)
		for (enum side side = 0; side < SIDES; side++)
			take_call(moves, call, side);
	TABLE_FOR_EACH(struct call, call, &calls)
		for (enum side side = 0; side < SIDES; side++)
			if (is_only_on(costs, call, side))
				moves->all[call->callee].split_off[side] +=
					split_off_by(moves, call, side);
	table_clear(&calls, NULL);
	return moves;
}

void moves_free(struct moves *moves)
{
	if (moves)
		free(moves->all);
	free(moves);
}

bool moves_explain(const struct moves *moves, const struct finding *finding, enum measure measure)
{
	enum side side = finding->changes[measure].verdict == VERDICT_SLOWER ? SIDE_NEW : SIDE_BASE;
	uint32_t function = (uint32_t)(finding->function - moves->changes->costs->functions);
	const struct surroundings *around = &moves->all[function];
	double amount = gain(finding, measure, side);
	bool took_in_callee = measure == MEASURE_SELF &&
	                      vanished_callees(around, side) >= amount / 2 &&
	                      !gains_too(moves, function, side, amount);

	if (took_in_callee)
		return true;
	if (net(around->calls_in, side) < amount / 2)
		return took_in_sibling(moves, function, side, amount);
	return amount - around->split_off[side] <
	       fmax(UNEXPLAINED_SHARE * amount,
	            PLACEMENT_SHARE * moves->changes->costs->mean[side].weight);
}
