/*
 * When each capture in a merged recording ran. Two may follow one thread at different times, and
 * what it did in between is not known. So a span lasts no longer than the capture that began it.
 */
#pragma once

#include "stream/preamble.h"

struct capture_time {
	uint64_t first_id;
	uint64_t last; /* the time of its latest record so far */
};

struct capture_times {
	struct capture_time *all;
	size_t count; /* 0 unless there are several */
	uint64_t last_id;
	uint32_t current; /* that of the latest record */
};

/* `preamble` is the input's, before any event is added. */
void capture_times_init(struct capture_times *captures, const struct preamble *preamble);
void capture_times_free(struct capture_times *captures);

/* Only where there are several. */
void capture_times_see(struct capture_times *captures, const struct preamble *preamble,
                       const uint8_t *record, uint64_t time);
