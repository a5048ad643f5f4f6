/* The calls that only one side makes. They show where the builds differ in more than speed. */
#pragma once

#include "report/compare/costs.h"

/* As a caller, it stands for the start of a stack. */
static inline uint32_t root_of(const struct costs *costs)
{
	return (uint32_t)costs->function_count;
}

static inline uint32_t caller_at(const struct costs *costs, const struct path *path, size_t index)
{
	return index ? path->functions[index - 1] : root_of(costs);
}

struct calls;

struct calls *calls_new(const struct costs *costs);
void calls_free(struct calls *calls);

struct shape {
	bool only_on[SIDES]; /* it has a call that only this side makes */
	size_t shared_depth; /* the functions after these have appeared or vanished here */
};

struct shape calls_shape(struct calls *calls, const struct path *path);
