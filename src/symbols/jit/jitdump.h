/* jit-PID.dump, in which a JIT compiler logs each function that it makes or moves, and when. */
#pragma once

#include "symbols/jit/code_index.h"

/* Zeroed but for the first three, it is ready for the start of a file. */
struct jitdump {
	/* What is known of the recording's clock. */
	bool is_monotonic;
	const uint8_t *time_conv; /* may be NULL */
	uint64_t announced_at;    /* when the process mapped the file; 0 if that is not known */

	bool has_header;
	bool damaged; /* and nothing more is read */
	bool big_endian;
	enum { TIMES_UNKNOWN, TIMES_SHIFTED, TIMES_IN_CYCLES } times;
	uint64_t shift;
};

/*
 * Adds the records whose names are within `bytes`. Gives where the next one starts, which may be
 * past the end, since the code itself is not needed.
 */
uint64_t jitdump_parse(struct jitdump *dump, struct code_index *index, struct bytes bytes);
