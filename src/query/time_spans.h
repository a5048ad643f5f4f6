/* The argument of --time: spans whose ends may depend on the recording. */
#pragma once

#include "query/set.h"
#include "stream/sweeps.h"

enum time_base { TIME_OPEN, TIME_ABSOLUTE, TIME_RELATIVE, TIME_DATE, TIME_PERCENT };

struct time_end {
	enum time_base base;
	uint64_t ns;
	double share;
};

struct time_spans {
	struct time_end (*spans)[2];
	size_t count;
	unsigned bases; /* a bit for each that occurs */
};

int time_spans_parse(struct time_spans *spans, const char *text);

static inline bool time_spans_use(const struct time_spans *spans, enum time_base base)
{
	return spans->bases >> base & 1;
}

/* Adds the spans to `times`, on the recording's clock. `samples` is needed only for what refers to
 * it. */
int time_spans_resolve(const struct time_spans *spans, const struct preamble *preamble,
                       struct time_range samples, struct set *times);
