/*
 * Makes a recording fit to publish. Nothing passes through: each record is made anew from the
 * items that are known to be harmless, so whatever a later perf adds is left out.
 */
#pragma once

#include "rewrite/scrub/stand_ins.h"
#include "stream/stage.h"

struct stage *scrubber_new(struct stand_ins *stand_ins, struct stage *next);
