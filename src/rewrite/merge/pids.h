/*
 * perf keeps one table of threads, so processes of different boots need different pids.
 * A pid stays with the first boot that shows it. Other boots get it plus a multiple of 4194304,
 * which is more than the kernel gives out, so that a later merge can tell what it was.
 */
#pragma once

#include "base/table.h"

/* Zeroed, it is ready. */
struct pids {
	uint16_t *owners;     /* by pid: the boot that has it, plus one */
	struct table copies;  /* by pid: how many other boots have shown it */
	struct table changed; /* by boot and pid */
	uint32_t spares_used;
};

uint32_t pids_translate(struct pids *pids, size_t boot, uint32_t pid);

/* For a pid that pids_translate() gave: the one that it was given, as far as that can be told. */
uint32_t pid_before_merge(uint32_t pid);

void pids_free(struct pids *pids);
