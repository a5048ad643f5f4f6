/*
 * Holds the records of any number of pieces, in bounded memory and one temporary file, until each
 * has its turn to be written.
 */
#pragma once

#include "base/file.h"
#include "stream/stage.h"

/* Zeroed, it is empty. */
struct shelf {
	struct spool spool;
	size_t in_memory;
	struct shelf_slot *first_in_memory;
};

/* A stage that takes one piece's records. Free it only when no slot takes any more. */
struct stage *shelf_slot_new(struct shelf *shelf);

/* Sends on all that the slot has taken, in order. */
int shelf_slot_replay(struct stage *stage, struct stage *to);

void shelf_free(struct shelf *shelf);
