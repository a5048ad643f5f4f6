/* What may stay of the records that are no samples. A type that is not listed here goes. */
#pragma once

#include "rewrite/scrub/scrubbing.h"

/* Appends what stands for the record, which may be nothing. The machine has taken it already. */
void public_record_add(struct scrubbing *scrubbing, const uint8_t *record, struct buffer *out);
