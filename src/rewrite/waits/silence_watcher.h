/*
 * No recording says when it ended, and a program that hangs writes no more records. But if the last
 * record was taken during a silence on the pipe, or just before it, the recording went on until
 * that silence was over.
 *
 * The watcher stands before the stage that sorts by time, to see records as they arrive.
 */
#pragma once

#include "stream/stage.h"

/* The latest long one, by monotonic_ns(). Zeroed, it is ready. */
struct silence {
	uint64_t from;
	uint64_t to;
};

struct stage *silence_watcher_new(struct silence *silence, struct stage *next);

/* When the recording ended, on its own clock. `last` is its latest time, and the fallback. */
uint64_t silence_end_of_recording(const struct silence *silence, const struct preamble *preamble,
                                  uint64_t last);
