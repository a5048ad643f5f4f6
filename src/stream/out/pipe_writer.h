/* Ends a chain with a recording in pipe mode, which a consumer can read as it comes. */
#pragma once

#include "stream/out/output.h"
#include "stream/stage.h"

/* `level` is that of zstd, or 0 for no compression. */
struct stage *pipe_writer_new(struct output *output, int level);
