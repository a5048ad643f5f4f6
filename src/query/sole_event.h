/*
 * Picks the one event whose samples a profile adds up: the one that -e names, or else the only
 * one with samples. On a hybrid CPU, its variants for each kind of core count as one.
 */
#pragma once

#include "profile/profile.h"

/* Call from the profile's `describe`. `pattern` is NULL without -e. */
int sole_event_describe(struct profile *profile, const char *pattern);

/* Call from its `finish`. Fails if several events had samples; notes it if none had. */
int sole_event_check(const struct profile *profile, const char *pattern);
