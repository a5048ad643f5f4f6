/* Makes the records that state a part of the machine anew. Each is appended to `out`. */
#pragma once

#include "machine/machine.h"

/*
 * The record that needs them. They take its event id and CPU, so that a merge knows which
 * recording they are from.
 */
struct occasion {
	const struct preamble *preamble;
	const uint8_t *record;
	uint64_t time;
	uint32_t pid;
	uint32_t tid;
	struct buffer *out;
};

/* A FORK that passes no maps on: the tid, and for a main thread the pid, start afresh. */
void state_birth(const struct occasion *occasion, struct task task);
void state_name(const struct occasion *occasion, const struct thread *thread);

/* A map of the occasion's process as far as it is still there, or one of the kernel's. */
void state_map(const struct occasion *occasion, const struct map *map);

/* An earlier record of the kernel's, as it was but for its trailer. */
void state_again(const struct occasion *occasion, const uint8_t *record);
