/* Holds a stream back until one of its records shows that it is being recorded now. */
#pragma once

#include "machine/live_clock.h"
#include "stream/stage.h"

#define CLOCK_ADVICE                                                                               \
	"; give --this-boot if it was recorded here since the last boot, or --start DATE"

/* Refuses a stream that is not evidently live. */
struct stage *liveness_check_new(struct live_clock *clock, struct stage *next);

/* Puts stages in front of `*chain`. */
typedef int (*live_builder)(const struct preamble *preamble, struct stage **chain);

/* Passes any stream on, but a live one through the stages of `build` first. */
struct stage *liveness_switch_new(struct live_clock *clock, live_builder build, struct stage *next);
