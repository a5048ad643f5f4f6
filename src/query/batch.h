/*
 * Tests a condition on many samples at once, so that its tree is walked once for all of them and
 * the compiler can use vector instructions. That is why there is a second evaluator.
 * This path knows only unsigned 64-bit numbers; what needs more is left to expression_holds().
 */
#pragma once

#include "query/evaluate.h"

/* Takes samples from the front of `*samples`. */
void batch_fill(struct batch *batch, const struct preamble *preamble, struct bytes *samples);

/* Call after expression_bind(). */
void batch_plan(struct node *node);

/* For samples without counter readings. */
void batch_test(struct node *node, struct query_state *state, const struct batch *batch,
                bool *holds);
