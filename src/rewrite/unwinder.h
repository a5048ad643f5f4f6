/* Replaces each sample's copy of the user stack by the frames in it. */
#pragma once

#include "stream/stage.h"
#include "symbols/options.h"

bool copies_stacks(const struct preamble *preamble);
struct stage *unwinder_new(struct symbol_options options, struct stage *next);
