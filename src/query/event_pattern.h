/* How users point at events: by name, by glob, or as #INDEX. */
#pragma once

#include "stream/preamble.h"

/*
 * Marks the events that match in `chosen`, and gives how many. If none has that very name,
 * `cycles` also stands for cycles:u and cpu_core/cycles/.
 */
size_t events_match(const struct preamble *preamble, const char *pattern, bool *chosen);

/* Lists the events there are, and gives -1. */
int fail_for_event(const struct preamble *preamble, const char *pattern);

/* Whether it starts like cpu_core/ or armv8_cortex_a72/. */
bool names_core_pmu(const char *name);
