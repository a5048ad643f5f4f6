/* Keeps the samples that meet a condition, or one in N of those, with their weights right. */
#pragma once

#include "query/request.h"
#include "stream/stage.h"

/* Keeps one in `every` of the samples that the request selects. */
struct stage *sample_selector_new(const struct request *request, uint64_t every,
                                  struct symbol_options options, struct stage *next);
