/* Keeps the stat rounds and counters that a request selects. */
#pragma once

#include "query/request.h"
#include "stream/stage.h"

/* Puts its stages in front of `*chain`. Rounds count their time from `origin`. */
int count_selector_insert(const struct request *request, uint64_t origin,
                          const struct preamble *preamble, struct stage **chain);
