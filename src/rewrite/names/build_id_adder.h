/* Puts a BUILD_ID before the first map of each binary that is still as it was mapped. */
#pragma once

#include "stream/stage.h"
#include "symbols/options.h"

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next);
