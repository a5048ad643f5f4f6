/*
 * perf weighs a sample that reads counters by their increase since the last sample that it sees.
 * So readings are made increases before the split, and each piece adds up its own.
 */
#pragma once

#include "stream/stage.h"

struct stage *increase_maker_new(struct stage *next);
struct stage *total_maker_new(struct stage *next);
