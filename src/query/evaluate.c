#include "query/evaluate.h"

#include "base/memory.h"

#include <math.h>

static void evaluate(struct node *node, struct query_state *state, struct value *value);

static bool is_number(const struct value *value)
{
	return value->type && value->type <= VALUE_REAL;
}

static long double as_real(const struct value *value)
{
	return value->type == VALUE_REAL ? value->real : (long double)value->integer;
}

static bool fits_64_bits(__int128 number)
{
	return number >= 0 && number <= UINT64_MAX;
}

static bool divide(enum operation operation, __int128 a, __int128 b, __int128 *result)
{
	__int128 rest;

	if (!b || (b == -1 && __builtin_sub_overflow(0, a, result)))
		return false;
	rest = fits_64_bits(a) && fits_64_bits(b) ? (uint64_t)a % (uint64_t)b : a % b;
	*result = operation == OP_REMAINDER ? rest : a / b;
	return operation == OP_REMAINDER || !rest;
}

/* False if the result is no integer. */
static bool calculate_exactly(enum operation operation, __int128 a, __int128 b, __int128 *result)
{
	switch (operation) {
	case OP_ADD:
		return !__builtin_add_overflow(a, b, result);
	case OP_NEGATE:
	case OP_SUBTRACT:
		return !__builtin_sub_overflow(a, b, result);
	case OP_MULTIPLY:
		return !__builtin_mul_overflow(a, b, result);
	case OP_DIVIDE:
	case OP_REMAINDER:
		return divide(operation, a, b, result);
	case OP_SHIFT_LEFT:
		return b >= 0 && b < 127 && !__builtin_mul_overflow(a, (__int128)1 << b, result);
	case OP_SHIFT_RIGHT:
		*result = a >> MIN(MAX(b, 0), 127);
		return b >= 0;
	default:
		*result = operation == OP_BIT_AND ? a & b : operation == OP_BIT_OR ? a | b : a ^ b;
		return true;
	}
}

static double calculate_roughly(enum operation operation, long double a, long double b)
{
	if (operation == OP_DIVIDE)
		return b != 0 ? (double)(a / b) : NAN;
	if (operation == OP_MULTIPLY)
		return (double)(a * b);
	return operation <= OP_SUBTRACT ? (double)(operation == OP_ADD ? a + b : a - b) : NAN;
}

static void calculate(struct node *node, struct query_state *state, struct value *value)
{
	struct value a = { .type = VALUE_INTEGER };
	struct value b;
	bool integers;

	if (node->right)
		evaluate(node->left, state, &a);
	evaluate(node->right ? node->right : node->left, state, &b);
	value->type = VALUE_ABSENT;
	if (!is_number(&a) || !is_number(&b))
		return;
	integers = a.type != VALUE_REAL && b.type != VALUE_REAL;
	if (integers && calculate_exactly(node->operation, a.integer, b.integer, &value->integer)) {
		value->type = VALUE_INTEGER;
	} else if (!integers || node->operation == OP_DIVIDE) {
		value->real = calculate_roughly(node->operation, as_real(&a), as_real(&b));
		value->type = isnan(value->real) ? VALUE_ABSENT : VALUE_REAL;
	}
}

static void evaluate(struct node *node, struct query_state *state, struct value *value)
{
	if (node->operation == OP_CONSTANT) {
		*value = node->constant;
	} else if (node->operation == OP_FIELD) {
		column_get(&node->column, state, value);
	} else if (node->operation < OP_EQUAL) {
		calculate(node, state, value);
	} else {
		value->type = VALUE_INTEGER;
		value->integer = expression_holds(node, state);
	}
}

static int compare_texts(struct bytes a, struct bytes b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;

	return order ? order : COMPARE(a.size, b.size);
}

bool order_satisfies(enum operation comparison, int order)
{
	if (!order)
		return comparison == OP_EQUAL || comparison == OP_AT_MOST ||
		       comparison == OP_AT_LEAST;
	if (order < 0)
		return comparison >= OP_UNEQUAL && comparison <= OP_AT_MOST;
	return comparison == OP_UNEQUAL || comparison >= OP_GREATER;
}

static bool compare(struct node *node, struct query_state *state)
{
	struct value a;
	struct value b;
	int order;

	evaluate(node->left, state, &a);
	evaluate(node->right, state, &b);
	if (is_integer_type(a.type) && is_integer_type(b.type))
		order = COMPARE(a.integer, b.integer);
	else if (is_number(&a) && is_number(&b))
		order = COMPARE(as_real(&a), as_real(&b));
	else if (a.type == VALUE_TEXT && b.type == VALUE_TEXT)
		order = compare_texts(a.text, b.text);
	else
		return false;
	return order_satisfies(node->operation, order);
}

static bool has_item(struct node *node, struct query_state *state)
{
	struct value list;

	evaluate(node->left, state, &list);
	for (size_t i = 0; list.type == VALUE_LIST && i < (size_t)list.integer; i++) {
		struct value item = { 0 };

		node->left->column.field->get_item(state, i, &item);
		if (set_has(&node->set, &item))
			return true;
	}
	return false;
}

static bool is_true(struct node *node, struct query_state *state)
{
	struct value value;

	evaluate(node, state, &value);
	if (value.type == VALUE_TEXT || value.type == VALUE_BYTES)
		return value.text.size;
	return value.type == VALUE_REAL ? value.real != 0 : value.type && value.integer;
}

static bool is_member(struct node *node, struct query_state *state)
{
	struct value value;

	evaluate(node->left, state, &value);
	return value.type && set_has(&node->set, &value) == (node->operation == OP_IN);
}

bool expression_holds(struct node *node, struct query_state *state)
{
	switch (node->operation) {
	case OP_AND:
		return expression_holds(node->left, state) && expression_holds(node->right, state);
	case OP_OR:
		return expression_holds(node->left, state) || expression_holds(node->right, state);
	case OP_NOT:
		return !expression_holds(node->left, state);
	case OP_IN:
	case OP_NOT_IN:
		return is_member(node, state);
	case OP_HAS:
		return has_item(node, state);
	default:
		return node->operation >= OP_EQUAL ? compare(node, state) : is_true(node, state);
	}
}
