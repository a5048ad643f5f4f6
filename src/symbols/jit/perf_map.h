/* /tmp/perf-PID.map, in which each line is a start and a size in hexadecimal, and a name. */
#pragma once

#include "symbols/jit/code_index.h"

/* Adds the whole lines of `text`, and gives how many bytes they were. */
size_t perf_map_parse(struct code_index *index, struct bytes text);

/* For a last line that has no end. */
void perf_map_parse_line(struct code_index *index, struct bytes line);
