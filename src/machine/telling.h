/*
 * Works out what a record needs that a restater's consumer does not know yet. That is added to the
 * narration's `made`, and counts as told.
 */
#pragma once

#include "machine/restater.h"

/* Stops at the first sample that needs anything, and gives it. NULL if none does. */
const uint8_t *tell_for_samples(struct restater *restater, struct bytes samples);

/* For any other record of the kernel's. */
void tell_for_record(struct restater *restater, const uint8_t *record);
