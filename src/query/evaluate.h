/*
 * Tests a condition on the record in hand. Integers are exact: they are held in 128 bits, and what
 * overflows those has no value.
 */
#pragma once

#include "query/expression.h"

/* `order` is below, at or above zero, as from strcmp(). */
bool order_satisfies(enum operation comparison, int order);

/* A comparison with a field that the record lacks is false, whichever way it goes. */
bool expression_holds(struct node *node, struct query_state *state);
