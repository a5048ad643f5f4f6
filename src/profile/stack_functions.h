/* The functions on one sample's call stack, with the inlined ones. Nothing is kept of them. */
#pragma once

#include "profile/call_stack.h"

struct stack_function {
	const struct code_address *code;
	struct function function; /* empty if the symbol table has not been asked yet */
};

/* Zeroed, it is ready. */
struct stack_functions {
	struct buffer all; /* of struct stack_function, innermost first */
	size_t count;
};

void stack_functions_list(struct stack_functions *functions, struct places *places,
                          const struct call_stack *addresses);

/* Valid until the next look-up in `places`. */
static inline const struct function *stack_function_at(const struct stack_functions *functions,
                                                       struct places *places, size_t index)
{
	const struct stack_function *item =
		(const struct stack_function *)functions->all.data + index;

	return item->function.name ? &item->function
	                           : place_function(places, places_find(places, item->code->maps,
	                                                                item->code->address));
}
