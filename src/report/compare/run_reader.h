/* Reads each operand into a tally of its own, on as many threads as there are CPUs. */
#pragma once

#include "report/compare/recording_reader.h"
#include "stream/input.h"

/* `tallies` has one for each of the inputs, zeroed. A damaged input is an error: the first is told.
 */
int read_runs(struct input *input, struct recording_options options, struct tally *tallies);
