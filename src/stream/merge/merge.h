/*
 * Several recordings as one, in time order.
 * No sample changes its event, weight, comm, dso or symbol; what would is refused.
 */
#pragma once

#include "stream/in/recording.h"

struct merge;

/* Reads every input's preamble and describes the result to `to`. Free `*merge` in any case. */
int merge_start(struct merge **merge, struct recording *recordings, size_t count, struct stage *to);

/* As reader_step(). */
int merge_step(struct merge *merge);
void merge_free(struct merge *merge);
