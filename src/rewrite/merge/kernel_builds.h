/* perf keeps one kernel, so the inputs that sample a kernel must have run the same build. */
#pragma once

#include "rewrite/merge/inputs.h"

int check_same_kernel(const struct merge_inputs *inputs);
