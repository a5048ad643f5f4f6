/*
 * Closes a piece when no sample comes to do so: when its interval has passed on a stream that is
 * idle, and when the user asks. It goes before the planner, whose sorter it must empty first.
 */
#pragma once

#include "stream/stage.h"

#include <stdatomic.h>

/* `splitter` is a time splitter further down. Each request sets `*requested`. */
struct stage *split_timer_new(struct stage *splitter, atomic_bool *requested, struct stage *next);
