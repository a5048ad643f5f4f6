/* Adds the event off-cpu, with a sample for each wait; or wall-clock, with the running time too. */
#pragma once

#include "rewrite/waits/loss_watcher.h"
#include "rewrite/waits/silence_watcher.h"

enum wait_state { WAIT_BLOCKED = 1, WAIT_PREEMPTED = 2, WAIT_ANY = WAIT_BLOCKED | WAIT_PREEMPTED };

struct wait_options {
	enum wait_state states;
	bool wall;
};

/* It needs a planner, a loss watcher and an id adder before it. */
struct stage *wait_maker_new(const struct preamble *preamble, struct wait_options options,
                             struct gaps *gaps, const struct silence *silence, struct stage *next);
