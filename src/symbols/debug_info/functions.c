#include "symbols/debug_info/functions.h"

#include "base/memory.h"
#include "symbols/debug_info/code_ranges.h"

enum { ORIGINS_MAX = 8 };

struct function {
	uint64_t offset;
	struct range_map by_address;
	struct scope *scopes; /* its own first; each comes after its caller, and so wins over it */
	size_t scope_count;
};

void functions_read(struct functions *functions, struct unit *unit)
{
	struct walk walk = walk_from(unit, unit->root.offset);
	struct entry entry;

	functions->unit = unit;
	while (walk_to(&walk, DW_TAG_subprogram, &entry)) {
		code_ranges_add(unit, &entry, &functions->by_address, functions->count);
		APPEND(functions->all, functions->count)->offset = entry.offset;
	}
	range_map_settle(&functions->by_address);
}

static void read_scopes(struct function *function, const struct unit *unit)
{
	struct walk walk = walk_from(unit, function->offset);
	struct entry entry;

	APPEND(function->scopes, function->scope_count)->offset = function->offset;
	while (walk_to(&walk, DW_TAG_inlined_subroutine, &entry)) {
		struct scope *scope = APPEND(function->scopes, function->scope_count);
		struct scope *caller = scope - 1;

		while (caller->outward && caller->depth >= walk.shallowest)
			caller -= caller->outward;
		*scope = (struct scope){
			.offset = entry.offset,
			.call_file = (uint32_t)entry.values[AT_CALL_FILE].number,
			.call_line = (uint32_t)entry.values[AT_CALL_LINE].number,
			.depth = (uint32_t)walk.depth,
			.outward = (uint32_t)(scope - caller),
		};
		code_ranges_add(unit, &entry, &function->by_address, function->scope_count - 1);
	}
	range_map_settle(&function->by_address);
}

struct scope *functions_find(struct functions *functions, uint64_t address)
{
	struct function *function;
	uint64_t index;

	if (!range_map_find(&functions->by_address, address, &index))
		return NULL;
	function = &functions->all[index];
	if (!function->scope_count)
		read_scopes(function, functions->unit);
	return &function->scopes[range_map_find(&function->by_address, address, &index) ? index
	                                                                                : 0];
}

/* The attributes are spread over the inlined call, the definition and the declaration. */
void scope_describe(struct scope *scope, const struct functions *functions)
{
	struct unit *unit = functions->unit;
	struct form_value next = { DW_FORM_ref8, scope->offset - unit->offset };
	const char *linkage_name = NULL;
	struct entry entry;

	if (scope->described)
		return;
	scope->described = true;
	for (int i = 0; i < ORIGINS_MAX && (unit = unit_follow(unit, next, &entry)); i++) {
		if (!linkage_name)
			linkage_name = unit_string(unit, entry.values[AT_LINKAGE_NAME]);
		if (!scope->name)
			scope->name = unit_string(unit, entry.values[AT_NAME]);
		if (!scope->first_line)
			scope->first_line = (uint32_t)entry.values[AT_DECL_LINE].number;
		next = entry.values[AT_ORIGIN];
	}
	if (linkage_name)
		scope->name = linkage_name;
}

void functions_free(struct functions *functions)
{
	for (size_t i = 0; i < functions->count; i++) {
		range_map_free(&functions->all[i].by_address);
		free(functions->all[i].scopes);
	}
	free(functions->all);
	range_map_free(&functions->by_address);
}
