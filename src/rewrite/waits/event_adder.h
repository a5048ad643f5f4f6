/* Adds an event to a recording, and makes room for it where records do not say whose they are. */
#pragma once

#include "stream/stage.h"

/*
 * The stage to put before one that calls event_add(). Where samples lack an id, or have it in a
 * place that a new event's could not share, it gives one to every record.
 */
struct stage *id_adder_new(struct stage *next);

/*
 * Appends an event whose samples have an address, thread, time, period and id, and what `attr`
 * asks for besides. Fails if one has that name already.
 */
struct event *event_add(struct preamble *preamble, const char *name, struct attr attr);
