/* Reads folded stacks, "outer;inner COUNT" on each line, as any profiler or editor leaves them. */
#pragma once

#include "report/compare/tally.h"
#include "stream/in/source.h"

enum { FOLDED_LINE_MAX = 16 << 20 };

/* Whether an input that starts so is text. A recording has a NUL among its first 16 bytes. */
bool is_folded_text(struct bytes start);

/* Reads from the source's window to its end. An error names the line. */
int read_folded_text(struct source *source, struct tally *tally);
