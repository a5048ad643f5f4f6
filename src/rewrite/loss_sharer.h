/*
 * perf record ends with totals of what the whole run lost, and perf report sets them against the
 * samples of whichever piece has them. This stage restates each loss at its own time, so that it
 * goes to one piece, and leaves in the totals only the rest. The pieces then add up to the whole.
 */
#pragma once

#include "stream/stage.h"

struct stage *loss_sharer_new(struct stage *next);
