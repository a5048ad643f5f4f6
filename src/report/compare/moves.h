/*
 * Finds the changes that are only cost under another name. A function that is inlined gives its
 * cost to its caller; one that is no longer inlined, or was renamed, appears with cost that others
 * had. Either way some call is seen on one side only, and that is what this looks for.
 */
#pragma once

#include "report/compare/changes.h"

struct moves;

struct moves *moves_new(const struct changes *changes);
void moves_free(struct moves *moves);

/* Whether a move explains a change that has a verdict. */
bool moves_explain(const struct moves *moves, const struct finding *finding, enum measure measure);
