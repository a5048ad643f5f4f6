/* Puts the captures on one time axis. */
#pragma once

#include "rewrite/merge/captures.h"

/*
 * If all captures have clock data, sets their time shifts so that they agree on the time of day.
 * Gives the capture whose clock data holds for the output, and puts that in `out`; or gives NULL.
 */
const struct capture *clocks_align(struct captures *captures, struct preamble *out);

/*
 * perf acts at once on the names and maps that a recording starts with, because they have no time.
 * In a merge they would reach back to earlier samples, so each input's get a time: just before its
 * first record. This reads ahead in the inputs, and sets the pieces' `opening_time`.
 */
int clocks_date_openings(struct captures *captures, const struct merge_inputs *inputs);
