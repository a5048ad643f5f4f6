#include "report/compare/moves.h"

#include "base/memory.h"
#include "report/compare/calls.h"

#include <math.h>

/*
 * A slowdown is a gain of the new side, and a speed-up a gain of the base. So all is written for
 * `side`, which gains, against the other. Amounts are weight per run, without the drift.
 */

enum { INLINING_SPEEDUP_MAX = 10 };

/* In standard errors: how much more than it seems may have been given away. */
#define HIDDEN_LOSS 2.5

/* Stacks are not tested run by run, so a loss is clear only beyond this share, and counting. */
#define CLEAR_LOSS 0.1

/* How a function stands to the caller around which its cost may move. */
enum kin { KIN_ONE_SIDED, KIN_CALLER, KIN_CALLEE, KINS };

/* One function's self cost around one caller. */
struct place {
	uint32_t caller;
	uint32_t function;
	enum kin kin;
	struct cost sum[SIDES];
};

/* The places around one caller, added up. */
struct exchange {
	double gained[KINS];
	double vanished;
	double given;        /* what the caller and its other callees clearly lost */
	double kept;         /* what those still have */
	double hidden[KINS]; /* the most that one of them may have lost besides */
};

/* One function's self cost, in all stacks or in those under one function. */
struct part {
	uint32_t under;
	uint32_t function;
	struct cost sum[SIDES];
	double one_sided[SIDES]; /* in stacks that only this side has */
	size_t seen_in;
};

struct mover {
	const struct changes *changes;
	const struct finding **findings; /* by function; NULL if it was not tested */
	struct part *selves;             /* by function */
	struct table places;
	struct table parts;
	struct moves *moves;
};

static double amount(const struct mover *mover, const struct cost sum[SIDES], enum side side)
{
	return mean_weight(mover->changes->costs, sum, side) / drift_of(mover->changes, side);
}

static double gain(const struct mover *mover, const struct cost sum[SIDES], enum side side)
{
	return amount(mover, sum, side) - amount(mover, sum, !side);
}

/* By how much counting may have misjudged a gain. */
static double slack(const struct mover *mover, const struct cost sum[SIDES])
{
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++)
		if (sum[side].samples > 0)
			variance += pow(amount(mover, sum, side), 2) / sum[side].samples;
	return HIDDEN_LOSS * sqrt(variance);
}

static bool clearly_loses(const struct mover *mover, const struct cost sum[SIDES], enum side side)
{
	double had = amount(mover, sum, !side);

	return gain(mover, sum, !side) > fmin(CLEAR_LOSS * had + slack(mover, sum), had / 2);
}

static void add_to_part(const struct mover *mover, struct part *part, const struct path *path,
                        struct shape shape, size_t visit)
{
	for (enum side side = 0; side < SIDES && part->seen_in != visit; side++) {
		cost_add(&part->sum[side], path->sum[side]);
		if (shape.only_on[side])
			part->one_sided[side] += amount(mover, path->sum, side);
	}
	part->seen_in = visit;
}

static void add_to_place(struct mover *mover, const struct path *path, uint32_t caller,
                         enum kin kin)
{
	const uint32_t key[] = { caller, path->functions[path->depth - 1], kin };
	struct place *place = table_obtain(&mover->places, BYTES_OF(key), sizeof(*place));

	place->caller = caller;
	place->function = key[1];
	place->kin = kin;
	for (enum side side = 0; side < SIDES; side++)
		cost_add(&place->sum[side], path->sum[side]);
}

static void add_path(struct mover *mover, const struct path *path, struct shape shape, size_t visit)
{
	const struct costs *costs = mover->changes->costs;
	uint32_t leaf = path->functions[path->depth - 1];
	uint32_t caller = caller_at(costs, path, path->depth - 1);

	if (shape.shared_depth < path->depth) {
		add_to_place(mover, path, caller_at(costs, path, shape.shared_depth),
		             KIN_ONE_SIDED);
	} else {
		add_to_place(mover, path, leaf, KIN_CALLER);
		if (caller != leaf)
			add_to_place(mover, path, caller, KIN_CALLEE);
	}
	add_to_part(mover, &mover->selves[leaf], path, shape, visit);
	for (size_t i = 0; i < path->depth; i++) {
		const uint32_t key[] = { path->functions[i], leaf };
		struct part *part;

		if (!mover->findings[key[0]])
			continue;
		part = table_obtain(&mover->parts, BYTES_OF(key), sizeof(*part));
		part->under = key[0];
		part->function = leaf;
		add_to_part(mover, part, path, shape, visit);
	}
}

/* What the function has merely brought along from another caller is no gain. */
static double place_gain(const struct mover *mover, const struct place *place, enum side side)
{
	const struct cost *self = mover->selves[place->function].sum;

	return fmax(0, fmin(gain(mover, place->sum, side),
	                    gain(mover, self, side) + slack(mover, self)));
}

/* A caller may have many callees, whose chance gains would use up what one of them took in. */
static double claim(const struct mover *mover, const struct place *place, enum side side)
{
	const struct finding *finding = mover->findings[place->function];

	if (place->kin == KIN_CALLEE &&
	    (!finding || finding->changes[MEASURE_SELF].verdict != verdict_of_gain(side)))
		return 0;
	return place_gain(mover, place, side);
}

/* The most that it may have lost, going by how its runs vary. */
static double possible_loss(const struct mover *mover, const struct place *place, enum side side)
{
	const struct finding *finding = mover->findings[place->function];
	double had = amount(mover, place->sum, !side);
	double most = gain(mover, place->sum, !side) + slack(mover, place->sum);

	if (finding && finding->changes[MEASURE_SELF].tested) {
		double error = finding->changes[MEASURE_SELF].relative.error;

		most = fmax(most, gain(mover, place->sum, !side) + had * HIDDEN_LOSS * error);
	}
	return fmin(most, had);
}

static void add_to_exchange(const struct mover *mover, struct exchange *exchange,
                            const struct place *place, enum side side)
{
	double loss = place_gain(mover, place, !side);
	double hidden;

	exchange->gained[place->kin] += claim(mover, place, side);
	if (place->kin == KIN_ONE_SIDED) {
		exchange->vanished += loss;
		return;
	}
	hidden = possible_loss(mover, place, side);
	if (clearly_loses(mover, place->sum, side)) {
		hidden -= gain(mover, place->sum, !side);
		exchange->given += loss;
		exchange->kept += loss > 0 ? amount(mover, place->sum, side) : 0;
	}
	exchange->hidden[place->kin] = fmax(exchange->hidden[place->kin], hidden);
}

/* What vanished goes first to what appeared, then to the caller, and last to its other callees. */
static struct move supply(const struct exchange *exchange, enum kin kin)
{
	double left = exchange->vanished;
	double hidden = exchange->hidden[KIN_CALLER] + exchange->hidden[KIN_CALLEE];

	if (kin == KIN_ONE_SIDED) {
		double lack = exchange->gained[kin] - left;

		return (struct move){
			exchange->given + fmax(left, hidden),
			lack > 0 ? exchange->kept * lack / fmax(exchange->given, lack) : 0,
		};
	}
	for (enum kin earlier = 0; earlier < kin; earlier++)
		left = fmax(left - exchange->gained[earlier], 0);
	if (kin == KIN_CALLEE && left > INLINING_SPEEDUP_MAX * exchange->gained[kin])
		left = 0;
	return (struct move){ left, 0 };
}

static void move_selves(struct mover *mover, enum side side)
{
	struct exchange *exchanges =
		alloc_zeroed(root_of(mover->changes->costs) + 1, sizeof(*exchanges));

	TABLE_FOR_EACH(struct place, place, &mover->places)
		add_to_exchange(mover, &exchanges[place->caller], place, side);
	TABLE_FOR_EACH(struct place, place, &mover->places) {
		const struct exchange *exchange = &exchanges[place->caller];
		struct move *move = &mover->moves[place->function].to[MEASURE_SELF][side];
		struct move all = supply(exchange, place->kin);
		double claimed = claim(mover, place, side);

		if (claimed == 0)
			continue;
		move->amount += claimed * fmin(all.amount / exchange->gained[place->kin], 1);
		move->beside += claimed * all.beside / exchange->gained[place->kin];
	}
	free(exchanges);
}

/* How much of its self cost the function has lost in the stacks that are not of this part. */
static double loss_elsewhere(const struct mover *mover, const struct part *part, enum side side)
{
	const struct part *self = &mover->selves[part->function];
	struct cost others[SIDES];
	double loss = self->one_sided[!side] - part->one_sided[!side] -
	              (self->one_sided[side] - part->one_sided[side]);

	for (enum side each = 0; each < SIDES; each++)
		others[each] = (struct cost){ self->sum[each].weight - part->sum[each].weight,
			                      self->sum[each].samples - part->sum[each].samples };
	/* All waits end in the scheduler, so one that is shorter excuses no other. */
	if (mover->changes->costs->has_waits || !clearly_loses(mover, others, side))
		return fmax(loss, 0);
	/* Without the slack, the chance gains of many small functions would add up. */
	return fmax(loss, gain(mover, others, !side) + slack(mover, part->sum));
}

static void move_part(struct mover *mover, const struct part *part, enum side side)
{
	struct move *total = mover->moves[part->under].to[MEASURE_TOTAL];
	const struct move *own = &mover->moves[part->function].to[MEASURE_SELF][side];
	double gained = gain(mover, part->sum, side);
	double share;
	double moved;

	if (gained <= 0)
		return;
	share = gained / fmax(gain(mover, mover->selves[part->function].sum, side), gained);
	moved = fmin(gained, share * own->amount + loss_elsewhere(mover, part, side));
	total[side].amount += moved;
	total[!side].amount -= moved;
	total[side].beside += share * own->beside;
}

struct moves *find_moves(const struct changes *changes)
{
	const struct costs *costs = changes->costs;
	struct mover mover = {
		.changes = changes,
		.findings = alloc_zeroed(costs->function_count, sizeof(struct finding *)),
		.selves = alloc_zeroed(costs->function_count, sizeof(struct part)),
		.moves = alloc_zeroed(costs->function_count, sizeof(struct moves)),
	};
	struct calls *calls = calls_new(costs);
	size_t visit = 0;

	for (size_t i = 0; i < changes->count; i++)
		mover.findings[changes->findings[i].function - costs->functions] =
			&changes->findings[i];
	TABLE_FOR_EACH(struct path, path, &costs->paths)
		add_path(&mover, path, calls_shape(calls, path), ++visit);
	calls_free(calls);
	for (enum side side = 0; side < SIDES; side++) {
		move_selves(&mover, side);
		TABLE_FOR_EACH(struct part, part, &mover.parts)
			move_part(&mover, part, side);
	}
	table_clear(&mover.places, NULL);
	table_clear(&mover.parts, NULL);
	free(mover.selves);
	free(mover.findings);
	return mover.moves;
}
