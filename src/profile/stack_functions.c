#include "profile/stack_functions.h"

void stack_functions_list(struct stack_functions *functions, struct places *places,
                          const struct call_stack *addresses)
{
	const struct code_address *end = addresses->all + addresses->count;
	struct buffer *all = &functions->all;
	size_t count = 0;

	for (const struct code_address *code = addresses->all; code < end; code++) {
		struct place *place = places_find(places, code->maps, code->address);
		const struct sources *sources = place_frames(places, place);
		size_t inlined = sources ? sources->inlined_count : 0;
		struct stack_function *items;

		/* Its size stays 0, which saves a store for each frame. */
		items = (struct stack_function *)buffer_room(all, (count + inlined + 1) *
		                                                          sizeof(*items));
		for (size_t i = 0; i < inlined; i++)
			items[count++].function = sources->all[i].function;
		items[count++] = (struct stack_function){ code, place->function };
	}
	functions->count = count;
}
