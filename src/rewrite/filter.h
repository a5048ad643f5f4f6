/* The stages of perf-filter. */
#pragma once

#include "query/request.h"
#include "stream/stage.h"

unsigned selection_needs(const struct request *request, const struct preamble *preamble);

/* Keeps one in `every` of the samples that the request selects. */
struct stage *sample_selector_new(const struct request *request, uint64_t every,
                                  struct symbol_options options, struct stage *next);

/* Puts stages that select rounds and counters in front of `*chain`. Rounds count from `origin`. */
int count_selector_insert(const struct request *request, uint64_t origin,
                          const struct preamble *preamble, struct stage **chain);

struct stripping {
	uint64_t sample_bits;
	bool kernel;
	int64_t max_stack; /* 0 for no limit */
};

/* `context` is the struct stripping. */
int stripping_add(void *context, char *name);
struct stage *stripper_new(struct stripping stripping, struct stage *next);

struct record_types {
	bool has[RECORD_TYPE_LIMIT];
};

/* `context` is the struct record_types. Refuses the types that no recording can do without. */
int record_types_add(void *context, char *name);
struct stage *record_dropper_new(const struct record_types *types, struct stage *next);
