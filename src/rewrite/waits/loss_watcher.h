/*
 * When records may be missing. If a thread's return and its next departure are both lost, the
 * rest looks like one long wait, so no span that touches such a time can be believed.
 *
 * The kernel tells of a loss only when the buffer has room again. So the watcher stands before
 * the stage that sorts by time, and learns of a loss while the records that it touches still wait.
 */
#pragma once

#include "base/table.h"
#include "format/bodies.h"
#include "stream/stage.h"

struct gap {
	uint64_t from;
	uint64_t to;
};

/* Zeroed, it is ready. */
struct gaps {
	struct losses losses;
	struct gap *ahead; /* those that gaps_touch() has not come to yet */
	size_t ahead_count;
	bool sorted;
	uint64_t next_from; /* the earliest among them */
	uint64_t doubtful_until;
};

struct stage *loss_watcher_new(struct gaps *gaps, struct stage *next);

/* Whether records may be missing between these times. `end` must never go back. */
bool gaps_touch(struct gaps *gaps, uint64_t start, uint64_t end);

/* At the end: whether a buffer was still losing records, so that the kernel never told when. */
static inline bool gaps_end_open(const struct gaps *gaps)
{
	return gaps->losses.samples > gaps->losses.records;
}

void gaps_free(struct gaps *gaps);
