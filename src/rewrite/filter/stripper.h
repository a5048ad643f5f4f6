/* Takes fields out of samples, and frames out of their call chains. */
#pragma once

#include "stream/stage.h"

struct stripping {
	uint64_t sample_bits;
	bool kernel;
	int64_t max_stack; /* 0 for no limit */
};

/* `context` is the struct stripping. */
int stripping_add(void *context, char *name);
struct stage *stripper_new(struct stripping stripping, struct stage *next);
