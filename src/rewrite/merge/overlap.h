/*
 * The stage that writes once what several inputs hold. It comes after time order, which brings
 * the copies of a record together. Two equal records in one input are two records.
 *
 * Each piece has its own running totals for the counters that samples read. They are turned into
 * increases before time order, and this stage sums the increases that it writes into new totals.
 */
#pragma once

#include "rewrite/merge/captures.h"

/* For `kernel_moved`, see are_copies(). Finish the stage to have it send its last records. */
struct stage *overlap_remover_new(const struct captures *captures, bool kernel_moved,
                                  struct stage *next);

/*
 * Each record but FINISHED_ROUND must come through here before it enters time order,
 * translated to the output's preamble.
 */
int overlap_prepare(struct stage *stage, size_t input, struct buffer *records);
