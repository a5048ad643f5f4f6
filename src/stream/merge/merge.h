/*
 * Several recordings as one, in time order.
 * No sample changes its event, weight, comm, dso or symbol; what would is refused.
 */
#pragma once

#include "stream/in/recording.h"

struct merge;

/* Reads every input's preamble and describes the whole to `to`. Free `*result` in any case. */
int merge_start(struct merge **result, struct recording *recordings, size_t count,
                struct stage *to);

/* As reader_step(). */
int merge_step(struct merge *merge);
void merge_free(struct merge *merge);
