/*
 * The date at each time on a recording's clock. The header's clock data ties the two clocks
 * together. When the wall clock is set, or has drifted, more clock data follows among the
 * records, and holds from the moment at which it was measured.
 */
#pragma once

#include "stream/preamble.h"

/* A stretch in which both clocks run alike. It lasts until the next one starts. */
struct era {
	uint64_t start; /* on the recording's clock */
	struct clock_data clock;
};

/* Zeroed, it knows no dates. */
struct timeline {
	struct era *eras;
	size_t count;
};

/* Each gives the era that it has begun, or NULL. That is valid until the next call. */
const struct era *timeline_describe(struct timeline *timeline, const struct preamble *preamble);
const struct era *timeline_update(struct timeline *timeline, const uint8_t *record);

/* In nanoseconds since 1970. False without clock data, or for a time that is no moment. */
bool timeline_date(const struct timeline *timeline, uint64_t time, uint64_t *date);

void timeline_free(struct timeline *timeline);
