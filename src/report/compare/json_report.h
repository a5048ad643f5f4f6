/* A comparison for scripts, as one JSON object. perf-compare(1) lists its members. */
#pragma once

#include "report/compare/gate.h"

void add_json_report(struct buffer *text, const struct changes *changes, const struct gate *gate);
