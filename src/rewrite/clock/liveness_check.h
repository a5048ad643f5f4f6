/* Holds a stream back until one of its records shows that it is being recorded now. */
#pragma once

#include "machine/live_clock.h"
#include "stream/stage.h"

#define CLOCK_ADVICE                                                                               \
	"; give --this-boot if it was recorded here since the last boot, or --start DATE"

/* Refuses a stream that is not evidently live. */
struct stage *liveness_check_new(struct live_clock *clock, struct stage *next);
