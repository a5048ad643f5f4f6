/* Keeps the latest pieces that this run wrote, and removes its earlier ones. */
#pragma once

#include "base/table.h"

/* Zeroed, it keeps all. */
struct retention {
	size_t most;
	struct table pieces; /* by name, the oldest first */
};

void retention_add(struct retention *retention, const char *name);
void retention_free(struct retention *retention);
