/* A recorded process that still runs, perhaps in a container, with files and a pid of its own. */
#pragma once

#include "symbols/rewrites.h"

struct live_process {
	char root[32];      /* its root directory, as we reach it */
	uint32_t inner_pid; /* as the process knows it */
};

/* False if it has ended, or if the pid is by now, or on this host, another's. */
bool live_process_find(struct dating *dating, const struct mapped_file *mapped,
                       struct live_process *process);
