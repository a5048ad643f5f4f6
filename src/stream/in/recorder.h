/* Finds out from a file's header who wrote it, and makes the draft what perf record's would be. */
#pragma once

#include "stream/in/intake.h"

/* Call when the draft has the file's sections, and the source stands at its first record. */
int recorder_adapt(struct intake *intake);
