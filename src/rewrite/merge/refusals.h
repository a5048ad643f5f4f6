/* What cannot be merged without changing what a sample means. */
#pragma once

#include "base/table.h"
#include "rewrite/merge/inputs.h"

int check_mergeable(const struct merge_inputs *inputs);

/*
 * perf keeps one build id per path, so recordings that ran different builds at a path are refused.
 * `known` starts empty. `capture` is the number of the capture that the record is from.
 */
int check_build_id(struct table *known, const struct merge_input *input, size_t capture,
                   const uint8_t *record);
