/* For a sampled recording without dummy events: adds the maps, the counts and the rounds. */
#pragma once

#include "rewrite/rounds/round_options.h"
#include "stream/stage.h"

struct stage *round_maker_new(struct round_options options, struct stage *next);
