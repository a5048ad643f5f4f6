/* Gives each function one verdict, tells causes from the callers that inherit, and ranks them. */
#pragma once

#include "report/compare/changes.h"

/* Fills in the rest of each finding, and sorts them, the most telling first. */
void find_causes(struct changes *changes);

/* Whether only this side has samples of the function. */
static inline bool finding_is_only_on(const struct finding *finding, enum side side)
{
	return finding->function->mean[MEASURE_TOTAL][!side] == 0;
}
