/* The options that shape call stacks, as rows for a tool's own table. */
#pragma once

#include "cmd/options.h"
#include "profile/stack_options.h"

extern struct stack_options stack_options;

int set_stack_root(char *name);

/* clang-format off */
#define NO_INLINE_OPTION \
	{ "no-inline", 0, NULL, "leave inlined functions out of call stacks", .flag = &shared.symbols.no_inline }
#define STACK_OPTIONS \
	NO_INLINE_OPTION, \
	{ "short-names", 0, NULL, "drop template arguments and parameters", .flag = &stack_options.short_names }, \
	{ "root", 0, "FUNCTION", "keep the stacks with FUNCTION, and start them there", .handle = set_stack_root }
/* clang-format on */
