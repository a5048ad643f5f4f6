/* Streams from perf stat record are merged by adding up their counts, interval by interval. */
#pragma once

#include "rewrite/merge/inputs.h"

struct stat_adder;

struct stat_adder *stat_adder_new(const struct merge_inputs *inputs, const struct preamble *out,
                                  struct stage *to);
void stat_adder_free(struct stat_adder *adder);

/* Takes an input's STAT_CONFIG, STAT and STAT_ROUND records. */
int stat_adder_take(struct stat_adder *adder, size_t input, const uint8_t *record);

/* Call after reading from an input. Sends the intervals that every input has passed. */
int stat_adder_advance(struct stat_adder *adder, size_t input, bool ended);

/* The input that the others wait for. False when all have ended. */
bool stat_adder_slowest_input(const struct stat_adder *adder, size_t *input);
