#include "report/compare/tally.h"

#include "base/memory.h"
#include "profile/stacks.h"
#include "report/compare/function_names.h"
#include "symbols/demangle.h"

uint32_t numbering_obtain(struct numbering *numbering, struct bytes text)
{
	uint32_t *number = table_obtain(&numbering->numbers, text, sizeof(*number));

	if (table_count(&numbering->numbers) > numbering->count) {
		*number = (uint32_t)numbering->count;
		*APPEND(numbering->texts, numbering->count) = (const char *)table_key(number).data;
	}
	return *number;
}

void numbering_free(struct numbering *numbering)
{
	table_clear(&numbering->numbers, NULL);
	free(numbering->texts);
}

uint32_t tally_function(struct tally *tally, struct bytes frame)
{
	uint32_t *known = table_obtain(&tally->frames, frame, sizeof(*known));

	if (!*known) {
		struct buffer name = { 0 };

		set_function_name(&name, frame);
		*known = numbering_obtain(&tally->functions, buffer_bytes(&name)) + 1;
		buffer_free(&name);
	}
	return *known - 1;
}

void tally_add(struct tally *tally, struct bytes functions, struct cost cost)
{
	if (cost.samples == 0)
		return;
	cost_add(table_obtain(&tally->stacks, functions, sizeof(cost)), cost);
	cost_add(&tally->total, cost);
}

void tally_free(struct tally *tally)
{
	numbering_free(&tally->functions);
	table_clear(&tally->stacks, NULL);
	table_clear(&tally->frames, NULL);
	free(tally->name);
	free(tally->event);
	*tally = (struct tally){ 0 };
}

struct reshaped_function {
	uint32_t number;
	bool is_root;
};

static struct reshaped_function *
reshape_functions(const struct numbering *old, struct stack_options options, struct tally *tally)
{
	struct reshaped_function *functions = alloc_zeroed(old->count, sizeof(*functions));
	struct buffer text = { 0 };

	for (size_t i = 0; i < old->count; i++) {
		functions[i].is_root =
			!options.root || is_root_name(options.root, old->texts[i], &text);
		text.size = 0;
		(options.short_names && !is_unnamed(old->texts[i])
		         ? add_short_name
		         : buffer_add_string)(&text, old->texts[i]);
		functions[i].number = tally_function(tally, buffer_bytes(&text));
	}
	buffer_free(&text);
	return functions;
}

void tally_reshape(struct tally *tally, struct stack_options options)
{
	struct tally old = *tally;
	struct reshaped_function *functions;
	struct buffer stack = { 0 };

	if (!options.root && !options.short_names)
		return;
	*tally = (struct tally){ .name = copy_string(old.name) };
	functions = reshape_functions(&old.functions, options, tally);
	TABLE_FOR_EACH(struct cost, cost, &old.stacks) {
		struct bytes key = table_key(cost);
		bool rooted = false;

		stack.size = 0;
		/* The first frame, which is the thread's name in perf-fold's output, stays. */
		for (size_t at = 0; at < key.size; at += sizeof(uint32_t)) {
			const struct reshaped_function *function =
				&functions[load32(key.data + at)];

			rooted |= function->is_root;
			if (rooted || !at)
				buffer_add_u32(&stack, function->number);
		}
		if (rooted)
			tally_add(tally, buffer_bytes(&stack), *cost);
	}
	buffer_free(&stack);
	free(functions);
	tally_free(&old);
}
