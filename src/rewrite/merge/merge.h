/*
 * Several recordings as one, in time order.
 * No sample changes its event, weight, comm, dso or symbol; what would is refused.
 */
#pragma once

#include "stream/input.h"

extern const struct merger time_order_merger;
