/* Says what a recording is, on one screen. */
#pragma once

#include "report/dump/report.h"

struct stage *summary_new(struct output *output);
