/* The stages that end a chain with text. */
#pragma once

#include "query/state.h"
#include "stream/out/output.h"
#include "stream/stage.h"

/* The first member of each. */
struct report {
	struct stage stage;
	struct output *output;
	struct query_state state;
};

void *report_new(const struct stage_ops *ops, size_t size, struct output *output)
	__attribute__((returns_nonnull));

/* For a stage_ops. */
unsigned report_needs(const struct stage *stage, const struct preamble *preamble);
int report_flush(struct stage *stage);
