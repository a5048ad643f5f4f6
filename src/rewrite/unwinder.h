/* Replaces each sample's copy of the user stack by the frames in it. */
#pragma once

#include "stream/stage.h"
#include "symbols/options.h"

bool copies_stacks(const struct preamble *preamble);

/* A sample that cannot be unwound to the end stays as it is, to be tried again elsewhere. */
struct stage *unwinder_new(struct symbol_options options, struct stage *next);

/* For when the stacks are about to be removed: such a sample gets the frames that were found. */
struct stage *final_unwinder_new(struct symbol_options options, struct stage *next);
