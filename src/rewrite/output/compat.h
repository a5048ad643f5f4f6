/* Leaves only what perf 6.1 knows, and notes what went. */
#pragma once

#include "stream/stage.h"

/* Deferred call chains must have been folded into their samples. */
struct stage *compat_new(struct stage *next);
