/*
 * Finds how much of a function's change can be cost that was there before, under another name.
 *
 * Self cost moves when a function is inlined, no longer inlined, or renamed. Some call is then seen
 * on one side only, and cost moves only around that call's caller: what vanished there may have
 * gone to what appeared, to the caller, or to its other callees, and the reverse. The last is for a
 * callee that looks like a sibling, as it does without call stacks or without a frame pointer of
 * its own.
 *
 * A total is made of self costs. It gains nothing by one that moved, or that came from other
 * stacks.
 */
#pragma once

#include "report/compare/changes.h"

struct moves {
	struct move to[MEASURES][SIDES];
};

/* Gives an array by function, to be freed. */
struct moves *find_moves(const struct changes *changes);
