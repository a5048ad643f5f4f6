/*
 * A counter that had to share its hardware ran for less time than it was enabled, and perf scales
 * its count up by the ratio. But perf record opens a thread's counter once per CPU, and each copy
 * is enabled whenever the thread runs, though it runs only while the thread is on its own CPU:
 *
 *     a thread runs 1 s, moving between two CPUs      enabled   running
 *     the copy on CPU 0                               1.0       0.6
 *     the copy on CPU 1                               1.0       0.4
 *
 * Adding up both columns would double the count. So a thread's enabled time is counted once,
 * whichever copy tells of it.
 */
#pragma once

#include "machine/counters.h"

/* Zeroed, it is ready for run_times_describe(). */
struct run_times {
	size_t event_count;
	bool *can_share_hardware; /* by event */
	struct table threads;
	struct exits exits;
};

void run_times_describe(struct run_times *times, const struct preamble *preamble);
void run_times_free(struct run_times *times);

/* Takes any record but a sample. */
void run_times_update(struct run_times *times, const uint8_t *record);

/* For a reading of a thread's counter: how much longer it has been enabled than was known. */
uint64_t run_times_enabled(struct run_times *times, const struct increase *reading, uint32_t tid);
