/* The stages of perf-synth-clock. */
#pragma once

#include "machine/clock.h"
#include "stream/stage.h"

/* Gives the recording this clock data, in place of any that it has. */
struct stage *clock_stamper_new(struct clock_data anchor, struct stage *next);

/* Follows a stamper on a live stream, and anchors again when the wall clock steps or drifts. */
struct stage *clock_watcher_new(struct live_clock *clock, struct clock_data anchor,
                                struct stage *next);

/* Refuses a stream unless it is evidently live, and passes nothing on before it knows. */
struct stage *liveness_check_new(struct live_clock *clock, struct stage *next);

#define CLOCK_ADVICE                                                                               \
	"; give --this-boot if it was recorded here since the last boot, or --start DATE"

/* How often the watcher needs a flush while the input is quiet. */
enum { CLOCK_WATCH_MS = 10 };
