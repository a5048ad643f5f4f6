#include "profile/stack_functions.h"

void stack_functions_list(struct stack_functions *functions, struct places *places,
                          const struct call_stack *addresses)
{
	functions->all.size = 0;
	for (size_t i = 0; i < addresses->count; i++) {
		const struct code_address *code = &addresses->all[i];
		const struct sources *sources =
			place_frames(places, places_find(places, code->maps, code->address));
		size_t inlined = sources ? sources->inlined_count : 0;
		struct stack_function *added = (struct stack_function *)buffer_extend(
			&functions->all, (inlined + 1) * sizeof(*added));

		for (size_t k = 0; k < inlined; k++)
			added[k] = (struct stack_function){ code, &sources->all[k].function };
		added[inlined] = (struct stack_function){ code, NULL };
	}
	functions->count = functions->all.size / sizeof(struct stack_function);
}
