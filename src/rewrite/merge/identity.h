/*
 * A capture is what one run of perf record wrote. No recording names its capture, or the boot of
 * the machine that it ran on, so both are told from the evidence here, and from event ids.
 */
#pragma once

#include "stream/in/survey.h"

enum timed_records { TIMED_NONE, TIMED_SAMPLES, TIMED_ALL };

enum evidence { HAS_HOST_NAME = 1, HAS_FREE_MEMORY = 2, WAS_INJECTED = 4, WAS_ROTATED = 8 };

/* Merged recordings store this as it is: see manifest.h. A member that is 0 is unknown. */
struct identity {
	uint64_t machine; /* a hash of the host name and the kernel's release */
	uint64_t run;     /* of the free memory when perf ran, or else of its command line */
	uint64_t opening; /* opening_hash() */
	uint64_t kernel_address;
	struct clock_data wall_clock;
	uint32_t workload_pid;
	int16_t clock;    /* that the times are on; -1 for perf's own */
	uint8_t evidence; /* of enum evidence */
	uint8_t timed;    /* an enum timed_records */
};

struct identity identity_of(const struct survey *survey);

/* Of the names and maps without a time that a recording starts with. 0 if there are none. */
uint64_t opening_hash(const struct survey *survey);

static inline bool has_wall_clock(const struct identity *identity)
{
	return identity->wall_clock.version;
}

/* What makes a time of the capture a time of day. */
static inline int64_t wall_clock_offset(const struct identity *identity)
{
	return (int64_t)(identity->wall_clock.wall_ns - identity->wall_clock.clock_ns);
}

/* If so, and they have an event id in common, they are one capture. */
bool may_be_one_capture(const struct identity *a, const struct identity *b);

/* If so, and they have no event id in common, they are two captures from one boot. */
bool may_share_boot(const struct identity *a, const struct identity *b);

/* Fills in what `identity` lacks, from another piece of the same capture. */
void identity_complete(struct identity *identity, const struct identity *other);
