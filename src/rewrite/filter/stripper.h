/* Takes fields out of samples, and frames out of their call chains. */
#pragma once

#include "stream/stage.h"

/* The caller drops the kernel's samples, since that changes the readings of the others. */
enum kernel_stripping { KERNEL_STAYS, KERNEL_FRAMES_GO, KERNEL_SAMPLES_GO };

struct stripping {
	uint64_t sample_bits;
	enum kernel_stripping kernel;
	int64_t max_stack; /* 0 for no limit */
};

/* `context` is the struct stripping. */
int stripping_add(void *context, char *name);

/* Gives `next` if there is nothing to strip. */
struct stage *stripper_new(struct stripping stripping, struct stage *next);
