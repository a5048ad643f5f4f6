/* A sample's call stack, from its call chain, its branch records or its copy of the stack. */
#pragma once

#include "machine/unwind/unwind.h"

struct frame {
	uint64_t address;
	const struct maps *maps;
};

/* Zeroed, it is ready. */
struct frames {
	struct frame *all; /* innermost first */
	size_t count;
	struct rules rules;
	struct unwound *unwound;
};

int frames_describe(struct frames *frames, const struct preamble *preamble);

/* A sample without a call stack has one frame. */
void frames_collect(struct frames *frames, struct machine *machine, const struct thread *thread,
                    const struct event *event, const uint8_t *sample);
void frames_free(struct frames *frames);
