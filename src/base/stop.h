/* A request that a run should end. A signal handler makes it, and any thread may look at it. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

enum stop_level {
	STOP_NONE,
	STOP_AFTER_DRAIN, /* read the pipes to their end */
	STOP_READING,     /* read no more from pipes, but finish what has been read */
	STOP_WORKING,     /* give up at the next record: the inputs are files, so nothing is lost */
};

struct stop {
	atomic_int level;
	int fd; /* for poll(): it becomes readable at STOP_READING */
};

/* `stop` may be NULL, for work that nothing stops. */
static inline bool stop_reached(const struct stop *stop, enum stop_level level)
{
	return stop && stop->level >= (int)level;
}

static inline int stop_fd(const struct stop *stop)
{
	return stop ? stop->fd : -1;
}

/* For long work to call now and then. Gives 0, or -1 through fail(). */
static inline int stop_check(const struct stop *stop)
{
	return stop_reached(stop, STOP_WORKING) ? fail("stopped by a signal") : 0;
}
