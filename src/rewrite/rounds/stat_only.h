/* Leaves only what `perf stat report` reads. */
#pragma once

#include "stream/stage.h"

struct stage *stat_only_new(struct stage *next);
