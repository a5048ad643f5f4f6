/* Records still mention a thread just after its EXIT, so its state goes some exits later. */
#pragma once

#include <stdint.h>

enum { EXITS_REMEMBERED = 1024 };

struct exits {
	uint32_t tids[EXITS_REMEMBERED];
	uint32_t next;
};

/* Gives the tid whose time is up, or 0. */
static inline uint32_t exits_add(struct exits *exits, uint32_t tid)
{
	uint32_t *slot = &exits->tids[exits->next++ % EXITS_REMEMBERED];
	uint32_t expired = *slot;

	*slot = tid;
	return expired;
}
