/* The tables that all tracks of a Firefox profile share: libraries, functions, frames and stacks.
 */
#pragma once

#include "profile/stacks.h"
#include "report/export/packer.h"

/* The frames' categories. */
#define FIREFOX_CATEGORIES                                                                         \
	"[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"                  \
	"{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"                  \
	"{\"name\":\"Kernel\",\"color\":\"orange\",\"subcategories\":[\"Other\"]}]"

/*
 * Writes the members "libs" and "shared", each after a comma. Gives each stack's row in the stack
 * table, by its id. The caller frees that.
 */
uint32_t *firefox_write_tables(struct stacks *stacks, struct packer *packer);
