/*
 * simpleperf and hiperf store the names of the sampled functions in the recording, since the
 * binaries stay on the device. They are in the features SIMPLEPERF_FILE, SIMPLEPERF_FILE2 and
 * HIPERF_SYMBOLS, each a list with an entry per binary.
 */
#pragma once

#include "stream/preamble.h"

/* Adds `from`'s lists to `to`'s. A binary may then have several entries, which all hold. */
void embedded_symbols_add(struct preamble *to, const struct preamble *from);
