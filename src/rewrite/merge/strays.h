/*
 * Finds the copies among records that time order does not bring together: those without a time,
 * and those that came later than their recording's markers promised.
 */
#pragma once

#include "base/memory.h"
#include "base/table.h"

/* A late record is compared with this many that were written before it. */
enum { STRAYS_LOOK_BACK = 1 << 17 };

/* Enough of a record to know its copy by. */
struct trace {
	uint64_t time;
	uint32_t hash;
	uint32_t input;
};

/* Zeroed, it is ready. */
struct strays {
	struct table counts;
	struct trace *recent; /* a ring, in time order */
	uint64_t recent_count;
};

void strays_free(struct strays *strays);

/* Takes note of each record that is written in time order. */
static inline void strays_see(struct strays *strays, struct trace written)
{
	if (!strays->recent)
		strays->recent = alloc_resize(NULL, STRAYS_LOOK_BACK, sizeof(written));
	strays->recent[strays->recent_count++ % STRAYS_LOOK_BACK] = written;
}

/* Whether another input's copy of a stray has been written. `key` is its copy_key(). */
bool strays_is_copy(struct strays *strays, struct trace stray, uint64_t key);
