#include "cmd/stack_options.h"

struct stack_options stack_options;

int set_stack_root(char *name)
{
	if (stack_options.root)
		return fail("a stack has one root; a glob can match several functions");
	stack_options.root = name;
	return *name ? 0 : fail("the name is empty");
}
