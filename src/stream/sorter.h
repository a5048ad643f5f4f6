/*
 * Holds timed records and gives them back in stable time order.
 * Each ring buffer's records are in order already, so it only merges those runs.
 * Past SORTER_MEMORY_MAX they wait in a temporary file.
 */
#pragma once

#include "stream/stage.h"

enum { SORTER_MEMORY_MAX = 64 << 20 };

enum sort_depth {
	SORT_AROUND_SAMPLES, /* samples need only be on the right side of each other record */
	SORT_FULLY,
};

struct sorter;

struct sorter *sorter_new(enum sort_depth depth);
void sorter_free(struct sorter *sorter);

/* The sorter must be empty if this preamble lays records out differently from the last. */
void sorter_describe(struct sorter *sorter, const struct preamble *preamble);

/*
 * Takes records from the front of `*records` until one has no real time, and raises `*newest`.
 * `lane` tells inputs apart, whose records of equal time have no order of their own.
 * If it fails, it still holds all that it has taken.
 */
int sorter_add(struct sorter *sorter, struct bytes *records, uint32_t lane, uint64_t *newest);

/* Sends on all that is no newer than `bound`. */
int sorter_release(struct sorter *sorter, uint64_t bound, struct stage *to);
