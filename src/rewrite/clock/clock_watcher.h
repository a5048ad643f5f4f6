/* On a live stream, adds new clock data whenever the wall clock has been set or has drifted. */
#pragma once

#include "machine/live_clock.h"
#include "stream/stage.h"

/* `anchor` is the clock data that the stream starts with. */
struct stage *clock_watcher_new(struct live_clock *clock, struct clock_data anchor,
                                struct stage *next);
