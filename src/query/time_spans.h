/* The argument of --time: spans whose ends may depend on the recording. */
#pragma once

#include "machine/timeline.h"
#include "query/set.h"
#include "stream/sweeps.h"

enum time_base { TIME_OPEN, TIME_ABSOLUTE, TIME_RELATIVE, TIME_FROM_END, TIME_DATE, TIME_PERCENT };

struct time_end {
	enum time_base base;
	uint64_t ns;
	double share;
};

struct time_spans {
	struct time_end (*spans)[2];
	size_t count;
	unsigned bases;            /* a bit for each that occurs */
	struct time_range samples; /* what they were resolved with */
};

int time_spans_parse(struct time_spans *spans, const char *text);

static inline bool time_spans_use(const struct time_spans *spans, enum time_base base)
{
	return spans->bases >> base & 1;
}

/* How far before the last sample any end lies that is counted from there. */
uint64_t time_spans_tail_length(const struct time_spans *spans);

/* Whether every span starts at a time that is counted from the end. */
bool time_spans_are_tail(const struct time_spans *spans);

/*
 * Fills `times` with the spans, on the recording's clock. `samples` is needed only for ends that
 * are counted from its start or end, or in percent.
 */
int time_spans_resolve(struct time_spans *spans, const struct preamble *preamble,
                       struct time_range samples, struct set *times);

/* Works `times` out anew from the era's start on, since its dates fall on other times. */
void time_spans_enter_era(const struct time_spans *spans, const struct era *era, struct set *times);
