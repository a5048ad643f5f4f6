#include "query/batch.h"

#include "base/memory.h"

#define EACH(i) for (size_t i = 0; i < BATCH_MAX; i++)

void batch_fill(struct batch *batch, const struct preamble *preamble, struct bytes *samples)
{
	const uint8_t *end = samples->data + samples->size;
	const uint8_t *at = samples->data;
	size_t count = 0;

	/* Loops of a fixed length run fastest, so a short batch repeats its last sample. */
	EACH(i) {
		batch->samples[i] = at < end ? at : batch->samples[i - 1];
		batch->events[i] = sample_event(preamble, batch->samples[i]);
		count += at < end;
		at += at < end ? record_size(at) : 0;
	}
	batch->count = count;
	*samples = bytes_at(at, (size_t)(end - at));
}

static bool is_number(const struct node *node)
{
	if (node->operation == OP_CONSTANT)
		return node->constant.type == VALUE_INTEGER && node->constant.integer >= 0;
	if (node->operation == OP_FIELD)
		return node->column.field->gather;
	return node->operation < OP_EQUAL && node->right && is_number(node->left) &&
	       is_number(node->right);
}

void batch_plan(struct node *node)
{
	if (node->operation >= OP_NOT) {
		batch_plan(node->left);
		if (node->right)
			batch_plan(node->right);
		node->batched = node->left->batched || (node->right && node->right->batched);
	} else if (node->operation >= OP_EQUAL) {
		node->batched = is_number(node->left) && (!node->right || is_number(node->right));
	} else {
		node->batched = is_number(node);
	}
}

static void combine(enum operation operation, struct numbers *restrict a,
                    const struct numbers *restrict b)
{
	uint64_t *x = a->values;
	const uint64_t *y = b->values;
	bool *unsure = a->unsure;

	/* clang-format off */
	EACH(i) unsure[i] |= b->unsure[i];
	switch (operation) {
	case OP_ADD:         EACH(i) unsure[i] |= __builtin_add_overflow(x[i], y[i], &x[i]); break;
	case OP_SUBTRACT:    EACH(i) unsure[i] |= __builtin_sub_overflow(x[i], y[i], &x[i]); break;
	case OP_MULTIPLY:    EACH(i) unsure[i] |= __builtin_mul_overflow(x[i], y[i], &x[i]); break;
	case OP_BIT_AND:     EACH(i) x[i] &= y[i]; break;
	case OP_BIT_OR:      EACH(i) x[i] |= y[i]; break;
	case OP_BIT_XOR:     EACH(i) x[i] ^= y[i]; break;
	case OP_SHIFT_RIGHT: EACH(i) x[i] = y[i] < 64 ? x[i] >> y[i] : 0; break;
	case OP_REMAINDER:   EACH(i) { unsure[i] |= !y[i]; x[i] %= MAX(y[i], 1); } break;
	default:             EACH(i) unsure[i] = true; break;
	}
	/* clang-format on */
}

static void gather(const struct node *node, const struct batch *batch, struct numbers *numbers)
{
	struct numbers right;

	if (node->operation == OP_CONSTANT) {
		uint64_t constant = (uint64_t)node->constant.integer;

		memset(numbers->unsure, 0, sizeof(numbers->unsure));
		EACH(i)
			numbers->values[i] = constant;
	} else if (node->operation == OP_FIELD) {
		node->column.field->gather(node->column.field, batch, numbers);
	} else {
		gather(node->left, batch, numbers);
		gather(node->right, batch, &right);
		combine(node->operation, numbers, &right);
	}
}

static void test_membership(const struct node *node, const uint64_t *restrict values,
                            bool *restrict holds)
{
	const struct set *set = &node->set;
	bool outside = node->operation == OP_NOT_IN;

	if (set->range_count == 1 && set->ranges->last >= 0 && set->ranges->first <= UINT64_MAX) {
		uint64_t first = (uint64_t)MAX(set->ranges->first, 0);
		uint64_t span = (uint64_t)MIN(set->ranges->last, UINT64_MAX) - first;

		EACH(i)
			holds[i] = (values[i] - first <= span) != outside;
	} else {
		EACH(i)
			holds[i] = set_has_number(set, values[i]) != outside;
	}
}

static void test_numbers(const struct node *node, const struct batch *batch, struct numbers *left,
                         bool *restrict holds)
{
	struct numbers right;

	gather(node->operation < OP_EQUAL ? node : node->left, batch, left);
	if (node->operation < OP_EQUAL) {
		EACH(i)
			holds[i] = left->values[i];
	} else if (!node->right) {
		test_membership(node, left->values, holds);
	} else {
		bool less = order_satisfies(node->operation, -1);
		bool equal = order_satisfies(node->operation, 0);
		bool greater = order_satisfies(node->operation, 1);

		gather(node->right, batch, &right);
		EACH(i) {
			holds[i] = (less & (left->values[i] < right.values[i])) |
			           (equal & (left->values[i] == right.values[i])) |
			           (greater & (left->values[i] > right.values[i]));
			left->unsure[i] |= right.unsure[i];
		}
	}
}

static void test_singly(struct node *node, struct query_state *state, const struct batch *batch,
                        const bool *which, bool *holds)
{
	if (!memchr(which, true, batch->count))
		return;
	for (size_t i = 0; i < batch->count; i++) {
		if (which[i]) {
			query_take_sample(state, batch->samples[i]);
			holds[i] = expression_holds(node, state);
		}
	}
}

/* Only the samples marked in `matters` need a right answer, so the others skip costly tests. */
static void test(struct node *node, struct query_state *state, const struct batch *batch,
                 const bool *restrict matters, bool *restrict holds)
{
	bool wanted = node->operation == OP_AND;
	struct numbers numbers;
	bool undecided[BATCH_MAX];
	bool right[BATCH_MAX];

	if (!node->batched) {
		memset(holds, 0, BATCH_MAX);
		test_singly(node, state, batch, matters, holds);
	} else if (node->operation < OP_NOT) {
		test_numbers(node, batch, &numbers, holds);
		EACH(i)
			undecided[i] = matters[i] & numbers.unsure[i];
		test_singly(node, state, batch, undecided, holds);
	} else if (node->operation == OP_NOT) {
		test(node->left, state, batch, matters, holds);
		EACH(i)
			holds[i] = !holds[i];
	} else {
		test(node->left, state, batch, matters, holds);
		EACH(i)
			undecided[i] = matters[i] & (holds[i] == wanted);
		test(node->right, state, batch, undecided, right);
		EACH(i)
			holds[i] = (undecided[i] & right[i]) | (!undecided[i] & holds[i]);
	}
}

void batch_test(struct node *node, struct query_state *state, const struct batch *batch,
                bool *holds)
{
	bool all[BATCH_MAX];

	memset(all, true, sizeof(all));
	test(node, state, batch, all, holds);
}
