/*
 * `perf record --switch-output` writes each file but the first with zeros for a header, and fills
 * that in when it moves on to the next. The files that it has finished, NAME.TIMESTAMP, describe
 * the same events, so one of them can lend its header.
 */
#pragma once

#include "stream/in/source.h"

/* How many zeros the source starts with; 0 unless they look like a header that is yet to come. */
int lost_header_measure(struct source *source, uint64_t *size);

/*
 * Opens a finished file of the same run as `source`, whose window starts with `size` zeros.
 * False if there is none. The caller closes `lender` in either case.
 */
bool lost_header_find_lender(const struct source *source, uint64_t size, struct source *lender);
