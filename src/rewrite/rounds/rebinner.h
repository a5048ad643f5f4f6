/* For a recording that has rounds: keeps those that end a longer interval, and closes the last. */
#pragma once

#include "rewrite/rounds/round_options.h"
#include "stream/stage.h"

struct stage *rebinner_new(struct round_options options, struct stage *next);
