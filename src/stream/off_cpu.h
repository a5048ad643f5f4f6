/*
 * From about 6.16, `perf record --off-cpu` reports a wait through a BPF program. The kernel
 * fills in the sample for whichever task ran that program, and the waiting thread, the length
 * of the wait and its stack are packed into the raw data. This stage makes ordinary samples of
 * them, as older perfs wrote, which every perf reads. It follows the reader directly, so no
 * other stage meets the packed form.
 */
#pragma once

#include "stream/stage.h"

bool packs_off_cpu_samples(const struct preamble *preamble);

/* It holds nothing back, so it needs no flush and no finish. */
struct stage *off_cpu_unpacker_new(struct stage *next);
