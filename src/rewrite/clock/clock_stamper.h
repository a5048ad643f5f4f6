/* Gives the recording new clock data, in place of any that it has. */
#pragma once

#include "stream/stage.h"

struct stage *clock_stamper_new(struct clock_data anchor, struct stage *next);
