/*
 * For spans that count from the end of a pipe. It holds back the records that are still near enough
 * to the newest sample to be among the last, and keeps `times` right for those that it lets go.
 * It goes before the planner.
 */
#pragma once

#include "query/time_spans.h"
#include "stream/stage.h"

/* The spans have been resolved once, and have no dates. */
struct stage *tail_holder_new(struct time_spans *spans, struct set *times, struct stage *next);
