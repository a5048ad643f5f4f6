#include "report/compare/tally.h"

#include "base/memory.h"
#include "report/compare/function_names.h"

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
