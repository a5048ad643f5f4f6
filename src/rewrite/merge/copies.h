/*
 * Whether two records from different inputs are copies of one that the kernel wrote.
 * Both are in the output's layout and have the same time. A tool may have stripped a field from
 * one, cut its call chain, multiplied its period, or zeroed the increase of some of its counters.
 */
#pragma once

#include "stream/locate.h"

/* Copies have the same key. For all but samples, that is enough. */
uint64_t copy_key(const struct preamble *preamble, const uint8_t *record);

/*
 * For two records with the same key. `kernel_moved` says that the inputs may have the same kernel
 * code at different addresses.
 */
bool are_copies(const struct preamble *preamble, const uint8_t *a, const uint8_t *b,
                bool kernel_moved);

/* Gives the copy that says more. Their readings must be increases, and it gets those of both. */
uint8_t *unite_copies(const struct preamble *preamble, uint8_t *a, uint8_t *b);
