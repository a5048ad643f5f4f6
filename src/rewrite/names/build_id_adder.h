/* Puts a BUILD_ID before the first map of each binary that is still as it was mapped. */
#pragma once

#include "stream/stage.h"
#include "symbols/options.h"

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next);

/*
 * The same for a live stream, but a binary's build id goes into each of its maps. That stays right
 * when a deployment puts another binary at the same path.
 */
struct stage *build_id_stamper_new(struct stage *next);
