/* Removes events, so that `perf stat report` has no row for them. */
#pragma once

#include "stream/stage.h"

/*
 * Takes over `dropped`, which has an entry per event and spares at least one. Their samples
 * and counts go; the names and maps that they carried pass to the first event that stays.
 */
struct stage *event_dropper_new(bool *dropped, struct stage *next);
