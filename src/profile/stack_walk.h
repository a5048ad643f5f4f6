/*
 * Finds the user frames in a sample's copy of the stack. libdwfl could do so, but it works out
 * each rule anew for each frame, and may ask a debuginfod server for files.
 */
#pragma once

#include "symbols/places.h"

enum { UNWIND_FRAMES_MAX = 4096 };

static inline bool event_copies_stack(const struct event *event)
{
	return plan_has(&event->plan, PART_REGS_USER) && plan_has(&event->plan, PART_STACK);
}

/* Refuses an architecture that it does not know, if any event copies stacks. */
int unwind_describe(struct places *places, const struct preamble *preamble);

struct unwound {
	/* Innermost first. A caller's is one less than its return address, as perf has it. */
	uint64_t addresses[UNWIND_FRAMES_MAX];
	size_t count;
	bool truncated;         /* the copy ended before the stack did */
	const char *blocked_by; /* what stopped it before the stack ran out, or NULL */
};

/* `registers` and `stack` are those parts of the sample. */
void unwind(struct places *places, const struct thread *thread, const struct event *event,
            struct bytes registers, struct bytes stack, struct unwound *result);

/* For a program that was stopped at `address`: is its caller only in the link register? */
bool caller_is_in_register(struct places *places, const struct maps *maps, uint64_t address);

/* A return address without the signature that arm64 may have put into its unused bits. */
uint64_t without_signature(struct places *places, const struct maps *maps, uint64_t address);
