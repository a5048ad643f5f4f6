/* Says on one screen what a recording is, and where its samples fall. */
#pragma once

#include "report/dump/report.h"

/* A whole chain, with its own planner. */
struct stage *summary_new(struct symbol_options options, struct output *output);
