/* When a replaced file becomes FILE.old, the earlier FILE.old is lost. That may be the only copy.
 */
#pragma once

#include "stream/out/output.h"

/* Keeps it in the two cases where the user cannot have meant that. Call it before the commit. */
int spare_old_recording(struct output *output);
