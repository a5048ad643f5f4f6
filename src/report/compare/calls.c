#include "report/compare/calls.h"

#include "base/memory.h"

enum {
	CALL_SAMPLES_MIN = 10, /* fewer may be missing from the other side by chance */
	ONE_SIDED_FACTOR = 20,
};

struct call {
	uint32_t callee;
	struct cost sum[SIDES];
	uint64_t runs[SIDES];
	size_t seen_in;
	bool only_on[SIDES];
};

struct callee {
	struct call all;
	double one_sided[SIDES]; /* the cost per run of the calls to it that only this side makes */
};

struct calls {
	const struct costs *costs;
	struct table table;
	struct callee *callees; /* by function */
};

static struct call *call_at(struct calls *calls, const struct path *path, size_t index)
{
	const uint32_t key[] = { caller_at(calls->costs, path, index), path->functions[index] };
	struct call *call = table_obtain(&calls->table, BYTES_OF(key), sizeof(*call));

	call->callee = key[1];
	return call;
}

static void add_path(struct call *call, const struct path *path, size_t visit)
{
	for (enum side side = 0; side < SIDES && call->seen_in != visit; side++) {
		cost_add(&call->sum[side], path->sum[side]);
		call->runs[side] |= path->runs[side];
	}
	call->seen_in = visit;
}

/* It must be in most runs. Without frame pointers, a run has made-up callers that others lack. */
static bool is_only_on(const struct costs *costs, const struct call *call, enum side side)
{
	return (size_t)__builtin_popcountll(call->runs[side]) > MIN(costs->runs[side], 64) / 2 &&
	       call->sum[side].samples >= CALL_SAMPLES_MIN &&
	       mean_weight(costs, call->sum, side) >
	               ONE_SIDED_FACTOR * mean_weight(costs, call->sum, !side);
}

struct calls *calls_new(const struct costs *costs)
{
	struct calls *calls = alloc_zeroed(1, sizeof(*calls));
	size_t visit = 0;

	calls->costs = costs;
	calls->callees = alloc_zeroed(costs->function_count, sizeof(*calls->callees));
	TABLE_FOR_EACH(struct path, path, &costs->paths) {
		visit++;
		for (size_t i = 0; i < path->depth; i++) {
			add_path(call_at(calls, path, i), path, visit);
			add_path(&calls->callees[path->functions[i]].all, path, visit);
		}
	}
	TABLE_FOR_EACH(struct call, call, &calls->table) {
		struct callee *callee = &calls->callees[call->callee];

		for (enum side side = 0; side < SIDES; side++) {
			call->only_on[side] = is_only_on(costs, call, side) ||
			                      is_only_on(costs, &callee->all, side);
			if (call->only_on[side])
				callee->one_sided[side] += mean_weight(costs, call->sum, side);
		}
	}
	return calls;
}

void calls_free(struct calls *calls)
{
	table_clear(&calls->table, NULL);
	free(calls->callees);
	free(calls);
}

struct shape calls_shape(struct calls *calls, const struct path *path)
{
	struct shape shape = { 0 };

	for (size_t i = 0; i < path->depth; i++) {
		const struct call *call = call_at(calls, path, i);
		const double *one_sided = calls->callees[call->callee].one_sided;
		bool shared = true;

		for (enum side side = 0; side < SIDES; side++) {
			shape.only_on[side] |= call->only_on[side];
			/* Otherwise the function has merely got another caller. */
			shared &= !call->only_on[side] || one_sided[side] <= 2 * one_sided[!side];
		}
		if (shared)
			shape.shared_depth = i + 1;
	}
	return shape;
}
