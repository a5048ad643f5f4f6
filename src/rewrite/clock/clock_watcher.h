/* Follows a stamper on a live stream, and anchors again when the wall clock steps or drifts. */
#pragma once

#include "machine/live_clock.h"
#include "stream/stage.h"

struct stage *clock_watcher_new(struct live_clock *clock, struct clock_data anchor,
                                struct stage *next);
