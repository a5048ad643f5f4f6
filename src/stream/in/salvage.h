/* Reads record by record, and finds the records again after damage. */
#pragma once

#include "stream/in/intake.h"

/* Takes about one block. Gives 1, or 0 at the end of the input, or -1. */
int salvage_step(struct intake *intake);
