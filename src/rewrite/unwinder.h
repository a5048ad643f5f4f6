/* Replaces each sample's copy of the user stack by the frames in it. Needs time order. */
#pragma once

#include "machine/binaries.h"
#include "stream/stage.h"

bool copies_stacks(const struct preamble *preamble);
struct stage *unwinder_new(struct symbol_options options, struct stage *next);
