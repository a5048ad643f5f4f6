/* The output's events: equal ones become one, with a layout that holds all their samples. */
#pragma once

#include "rewrite/merge/inputs.h"

/*
 * Makes the output's preamble, whose events have no ids yet, and sets each input's `events`.
 * The caller frees `*result` in any case.
 */
int events_unite(const struct merge_inputs *inputs, struct preamble **result);

/*
 * perf needs the ids of all events in one place, and a trailer on every record or on none.
 * With `need_ids`, the records of a sole event get ids too.
 */
void events_align_layouts(const struct merge_inputs *inputs, struct preamble *out, bool need_ids);
