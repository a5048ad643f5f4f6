/*
 * When perf record had its events turned off. As with lost records, a thread's return and its next
 * departure may both be missing. A pause leaves no record, so only the command line tells of it.
 */
#pragma once

#include "stream/preamble.h"

/* In nanoseconds. It begins between `earliest` and `latest` after the first record. */
struct pause {
	uint64_t earliest;
	uint64_t latest;
	uint64_t length;
};

struct pauses {
	struct pause *all; /* between the ranges of -D */
	size_t count;
	bool on_command; /* --control, whose pauses may be anywhere */
};

void pauses_init(struct pauses *pauses, const struct preamble *preamble);
void pauses_free(struct pauses *pauses);

/*
 * Whether a whole pause may lie between these times after the first record. If no record ended
 * the span, the start of a pause is enough.
 */
bool pauses_within(const struct pauses *pauses, uint64_t start, uint64_t end, bool ended);
