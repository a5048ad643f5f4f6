/* How the user wants call stacks to be shown. */
#pragma once

#include <stdbool.h>

struct stack_options {
	bool short_names;
	const char *root; /* a function's name or a glob, or NULL */
};
