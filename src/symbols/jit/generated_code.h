/*
 * Names the code that one process has generated, from its jitdump file and its perf map.
 * Behind a live recorder both still grow, so they are read on as the samples' times advance.
 */
#pragma once

#include "symbols/search.h"

struct generated_function {
	const char *name; /* NULL if there is none; it lives as long as the generated_code */
	uint32_t number;  /* below 2^31, and no other name's */
	uint64_t start;
};

struct generated_code *generated_code_new(void) __attribute__((returns_nonnull));
void generated_code_free(struct generated_code *code);

/* At the current sample's time. `owner` has the lists. Narrows `holds` to when the answer holds. */
struct generated_function generated_code_find(struct generated_code *code, struct search *search,
                                              struct mapped_file *owner, uint64_t address,
                                              struct validity *holds);
