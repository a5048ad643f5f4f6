/* Adds the event syscall-time, with a sample for each system call. */
#pragma once

#include "rewrite/waits/loss_watcher.h"
#include "rewrite/waits/silence_watcher.h"

/* It needs a planner, a loss watcher and an id adder before it. */
struct stage *syscall_maker_new(const struct preamble *preamble, struct gaps *gaps,
                                const struct silence *silence, struct stage *next);
