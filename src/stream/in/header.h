/* The start of a recording, and what may be wrong with it. */
#pragma once

#include "stream/in/intake.h"

/* Reads what stands before the records, and leaves the source at the first of them. */
int header_read(struct intake *intake);
