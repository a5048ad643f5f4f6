/* Readings of a clock that never steps, for measuring how long something takes. */
#pragma once

#include <stdint.h>
#include <time.h>

enum { NS_PER_MILLISECOND = 1000000 };

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ms(void)
{
	return monotonic_ns() / NS_PER_MILLISECOND;
}
