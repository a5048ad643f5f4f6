#include "rewrite/merge/clocks.h"

#include "base/table.h"

static bool share_clock(const struct capture *a, const struct capture *b)
{
	return a->boot == b->boot && a->identity.clock == b->identity.clock;
}

/* Captures that share a clock are in step already, so they all go by the first one's clock data. */
static int64_t offset_of(const struct captures *captures, const struct capture *capture)
{
	const struct capture *first = captures->all;

	while (!share_clock(first, capture))
		first++;
	return wall_clock_offset(&first->identity);
}

/* All move to the clock that started first, so that no time goes below zero. */
static const struct capture *shift_to_earliest_clock(struct captures *captures)
{
	const struct capture *earliest = captures->all;
	int64_t lowest = offset_of(captures, earliest);

	FOR_EACH_CAPTURE(capture, captures) {
		int64_t offset = offset_of(captures, capture);

		capture->time_shift = (uint64_t)offset;
		if (offset < lowest) {
			earliest = capture;
			lowest = offset;
		}
	}
	FOR_EACH_CAPTURE(capture, captures)
		capture->time_shift -= (uint64_t)lowest;
	return earliest;
}

const struct capture *clocks_align(struct captures *captures, struct preamble *out)
{
	const struct capture *source = NULL;
	bool all_have_data = true;
	bool one_clock = true;

	FOR_EACH_CAPTURE(capture, captures) {
		all_have_data &= has_wall_clock(&capture->identity);
		one_clock &= share_clock(capture, captures->all);
		if (!source && has_wall_clock(&capture->identity))
			source = capture;
	}
	if (all_have_data)
		source = shift_to_earliest_clock(captures);
	else if (!one_clock)
		source = NULL;
	preamble_drop_feature(out, FEATURE_CLOCK_DATA);
	if (source)
		preamble_set_feature(out, FEATURE_CLOCK_DATA,
		                     BYTES_OF(source->identity.wall_clock));
	return source;
}

/* Pieces that start with the same records get the same time, so that those are written once. */
static uint64_t *first_time_of(struct table *times, const struct contents *contents)
{
	const uint64_t key[] = { contents->pieces->capture, contents->opening };

	return table_obtain(times, BYTES_OF(key), sizeof(uint64_t));
}

static int find_first_time(uint64_t *first, struct recording *recording)
{
	struct survey survey = { 0 };
	int status = survey_recording(recording, SURVEY_START, &survey);

	if (survey.records.first && (!*first || survey.records.first < *first))
		*first = survey.records.first;
	survey_free(&survey);
	return status;
}

static bool needs_date(const struct contents *contents)
{
	return contents->opening && contents->count == 1 &&
	       contents->pieces->in_input.identity.timed == TIMED_ALL;
}

int clocks_date_openings(struct captures *captures, const struct merge_inputs *inputs)
{
	struct table times = { 0 };
	int status = 0;

	if (captures->only_rejoined)
		return 0;
	FOR_EACH_INPUT(input, inputs) {
		const struct contents *contents = &captures->by_input[input->index];

		if (!status && needs_date(contents))
			status = find_first_time(first_time_of(&times, contents), input->recording);
	}
	FOR_EACH_INPUT(input, inputs) {
		struct contents *contents = &captures->by_input[input->index];
		uint64_t first = needs_date(contents) ? *first_time_of(&times, contents) : 0;

		if (first > 1)
			contents->pieces->opening_time =
				first - 1 + piece_time_shift(captures, contents->pieces);
	}
	table_clear(&times, NULL);
	return status;
}
