/* Keeps the times that --time selects in step with its dates, when the wall clock is set. */
#pragma once

#include "query/time_spans.h"
#include "stream/stage.h"

/* It changes `times`, which time_spans_resolve() has filled, before the next stage uses them. */
struct stage *date_follower_new(const struct time_spans *spans, struct set *times,
                                struct stage *next);
