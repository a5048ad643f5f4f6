/*
 * Several recordings as one, in time order.
 * No sample changes its event, weight, comm, dso or symbol; what would is refused.
 * A sample that several inputs hold is written once, and it makes no difference whether some of
 * the inputs were merged before.
 *
 *     each input -> its feeder -> time order -> [overlap remover] -> ungrouper -> the tool's stages
 */
#pragma once

#include "stream/input.h"

extern const struct merger time_order_merger;
