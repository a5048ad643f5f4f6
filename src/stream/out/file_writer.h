/* Ends a chain with a regular perf.data. */
#pragma once

#include "stream/out/output.h"
#include "stream/stage.h"

/* `level` is that of zstd, or 0 for no compression. */
struct stage *file_writer_new(struct output *output, int level);
