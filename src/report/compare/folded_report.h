/* Each stack with its cost on both sides, for a differential flame graph. */
#pragma once

#include "report/compare/costs.h"
#include "stream/out/output.h"

/* The costs are sums over the runs. The base's are scaled to as many runs as the new side has. */
int write_folded_report(struct output *output, const struct costs *costs);
