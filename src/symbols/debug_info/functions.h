/* The functions of one unit, and the calls that were inlined into each. */
#pragma once

#include "symbols/debug_info/range_map.h"
#include "symbols/debug_info/units.h"

/* A function's own code, or one inlined call within it. */
struct scope {
	uint64_t offset;  /* of its entry */
	const char *name; /* with `first_line`, filled in by scope_describe() */
	uint32_t first_line;
	uint32_t call_file;
	uint32_t call_line;
	uint32_t depth;   /* in the tree of entries; 0 for the function itself */
	uint32_t outward; /* how many scopes before this one its caller's is */
	bool described;
};

/* Zeroed, it has none. */
struct functions {
	struct unit *unit;
	struct range_map by_address;
	struct function *all;
	size_t count;
};

/* Lists the functions. The inlined calls of each are read when an address falls in it. */
void functions_read(struct functions *functions, struct unit *unit);
void functions_free(struct functions *functions);

/* The innermost scope at `address`, or NULL. */
struct scope *functions_find(struct functions *functions, uint64_t address);
void scope_describe(struct scope *scope, const struct functions *functions);

static inline struct scope *scope_caller(struct scope *scope)
{
	return scope->outward ? scope - scope->outward : NULL;
}
