/* The operations that call-frame information uses. There are no jumps, so evaluation ends. */
#include "symbols/unwind/dwarf_expression.h"

#include <dwarf.h>

enum { DEPTH_MAX = 32 };

struct evaluation {
	uint64_t stack[DEPTH_MAX];
	size_t depth;
	bool failed;
};

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->depth == DEPTH_MAX)
		evaluation->failed = true;
	else
		evaluation->stack[evaluation->depth++] = value;
}

static uint64_t pop(struct evaluation *evaluation)
{
	evaluation->failed |= !evaluation->depth;
	return evaluation->depth ? evaluation->stack[--evaluation->depth] : 0;
}

static void push_register(struct evaluation *evaluation, const struct frame_state *state,
                          uint64_t number, uint64_t offset)
{
	uint64_t value = 0;

	evaluation->failed |= !read_register(state, number, &value);
	push(evaluation, value + offset);
}

static bool combine(uint8_t atom, uint64_t a, uint64_t b, uint64_t *result)
{
	/* clang-format off */
	switch (atom) {
	case DW_OP_plus:  *result = a + b; break;
	case DW_OP_minus: *result = a - b; break;
	case DW_OP_mul:   *result = a * b; break;
	case DW_OP_and:   *result = a & b; break;
	case DW_OP_or:    *result = a | b; break;
	case DW_OP_xor:   *result = a ^ b; break;
	case DW_OP_shl:   *result = b < 64 ? a << b : 0; break;
	case DW_OP_shr:   *result = b < 64 ? a >> b : 0; break;
	case DW_OP_eq:    *result = a == b; break;
	case DW_OP_ne:    *result = a != b; break;
	case DW_OP_lt:    *result = (int64_t)a < (int64_t)b; break;
	case DW_OP_le:    *result = (int64_t)a <= (int64_t)b; break;
	case DW_OP_gt:    *result = (int64_t)a > (int64_t)b; break;
	case DW_OP_ge:    *result = (int64_t)a >= (int64_t)b; break;
	default:          return false;
	}
	/* clang-format on */
	return true;
}

static void apply_to_top(struct evaluation *evaluation, const Dwarf_Op *operation,
                         const struct frame_state *state)
{
	uint64_t top = pop(evaluation);

	switch (operation->atom) {
	case DW_OP_drop:
		return;
	case DW_OP_dup:
		push(evaluation, top);
		break;
	case DW_OP_deref:
		evaluation->failed |= !read_stack(state, top, &top);
		break;
	case DW_OP_plus_uconst:
		top += operation->number;
		break;
	case DW_OP_neg:
		top = -top;
		break;
	case DW_OP_not:
		top = ~top;
		break;
	default:
		evaluation->failed |= !combine(operation->atom, pop(evaluation), top, &top);
		break;
	}
	push(evaluation, top);
}

bool dwarf_expression_evaluate(struct dwarf_expression expression, const struct frame_state *state,
                               uint64_t cfa, uint64_t *result, bool *is_value)
{
	struct evaluation evaluation = { .depth = 0 };

	*is_value = false;
	for (size_t i = 0; i < expression.count && !evaluation.failed; i++) {
		const Dwarf_Op *operation = &expression.operations[i];
		uint8_t atom = operation->atom;

		*is_value = atom == DW_OP_stack_value || atom == DW_OP_regx;
		if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
			push(&evaluation, atom - (unsigned)DW_OP_lit0);
		else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
			push(&evaluation, operation->number);
		else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
			push_register(&evaluation, state, atom - (unsigned)DW_OP_breg0,
			              operation->number);
		else if (atom == DW_OP_bregx || atom == DW_OP_regx)
			push_register(&evaluation, state, operation->number,
			              atom == DW_OP_bregx ? operation->number2 : 0);
		else if (atom == DW_OP_call_frame_cfa)
			push(&evaluation, cfa);
		else if (atom != DW_OP_stack_value && atom != DW_OP_nop)
			apply_to_top(&evaluation, operation, state);
	}
	*result = pop(&evaluation);
	return !evaluation.failed;
}
