#include "machine/timeline.h"

#include "base/memory.h"

enum { ERAS_MAX = 16384 };

/* Records come nearly in order, so only the recording's start is asked about long after. */
static void forget_middle(struct timeline *timeline)
{
	size_t kept = ERAS_MAX / 4;

	memmove(timeline->eras + kept, timeline->eras + timeline->count - kept,
	        kept * sizeof(*timeline->eras));
	timeline->count = 2 * kept;
}

static const struct era *begin_era(struct timeline *timeline, struct bytes body)
{
	struct era era = { 0 };

	if (!clock_data_parse(body, &era.clock))
		return NULL;
	if (timeline->count == ERAS_MAX)
		forget_middle(timeline);
	if (timeline->count)
		era.start = MAX(era.clock.clock_ns, timeline->eras[timeline->count - 1].start);
	*APPEND(timeline->eras, timeline->count) = era;
	return &timeline->eras[timeline->count - 1];
}

const struct era *timeline_describe(struct timeline *timeline, const struct preamble *preamble)
{
	return timeline->count
	               ? NULL
	               : begin_era(timeline, preamble_feature(preamble, FEATURE_CLOCK_DATA));
}

const struct era *timeline_update(struct timeline *timeline, const uint8_t *record)
{
	return is_clock_data(record) ? begin_era(timeline, feature_record_body(record)) : NULL;
}

bool timeline_date(const struct timeline *timeline, uint64_t time, uint64_t *date)
{
	const struct era *era = timeline->eras;

	if (!era || !is_real_time(time))
		return false;
	for (size_t count = timeline->count; count > 1; count -= count / 2)
		era += era[count / 2].start <= time ? count / 2 : 0;
	*date = clock_to_wall(&era->clock, time);
	return true;
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->eras);
	*timeline = (struct timeline){ 0 };
}
