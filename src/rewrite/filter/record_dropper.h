/* Removes all records of some types. */
#pragma once

#include "stream/stage.h"

struct record_types {
	bool has[RECORD_TYPE_LIMIT];
};

/* `context` is the struct record_types. Refuses the types that no recording can do without. */
int record_types_add(void *context, char *name);
struct stage *record_dropper_new(const struct record_types *types, struct stage *next);
