/* What is done to a gathered preamble, a draft, before the stages may see it. */
#pragma once

#include "stream/in/damage.h"
#include "stream/preamble.h"

/*
 * Checks that records can be matched to the draft's events. `published` is the preamble that it
 * is to replace, or NULL. `held` are the records that wait for it. Fails through fail().
 */
int draft_validate(const struct preamble *draft, const struct preamble *published,
                   struct bytes held);

/* Names the events, and repairs the features that describe them. */
int draft_complete(struct preamble *draft, bool is_first, struct damage *damage);
