/* The stages that the shared options and the output's format may put before the writer. */
#pragma once

#include "stream/stage.h"

/* Leaves only what perf 6.1 knows, and notes what went. Deferred call chains must be folded. */
struct stage *compat_new(struct stage *next);

/* For a pipe: gives each event that has more ids than an ATTR record holds just one. */
struct stage *id_folder_new(struct stage *next);
