/* What may stay of a recording's events and features. It starts from nothing, and copies that. */
#pragma once

#include "rewrite/scrub/public_tracepoints.h"

/* `tracepoints` has room for each event, and gets an entry for those that are tracepoints. */
struct preamble *public_preamble_new(const struct preamble *recorded, struct stand_ins *stand_ins,
                                     struct public_tracepoint *tracepoints);
