/* Counts records and their bytes by type, as a pipe would carry them, and passes them on. */
#pragma once

#include "stream/stage.h"

struct type_tally {
	uint64_t records;
	uint64_t bytes;
};

/* Put it before any time order, which adds markers of its own. */
struct stage *type_counter_new(struct type_tally tallies[RECORD_TYPE_LIMIT], struct stage *next);
