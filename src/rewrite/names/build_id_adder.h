/* Puts a BUILD_ID before the first map of each binary that is still as it was mapped. */
#pragma once

#include "machine/binaries.h"
#include "stream/stage.h"

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next);
