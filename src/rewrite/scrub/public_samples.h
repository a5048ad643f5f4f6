/* What may stay of a sample: the parts that its public attr names, with their addresses moved. */
#pragma once

#include "rewrite/scrub/scrubbing.h"

/* Appends it. Fails if it has outgrown a record. */
int public_sample_add(struct scrubbing *scrubbing, const uint8_t *sample, struct buffer *out);
