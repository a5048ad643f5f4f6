/* Prints a line per record, as a pipe would carry them. */
#pragma once

#include "report/dump/printer.h"
#include "report/report.h"

enum { RECORD_LIST_NEEDS = NEEDS_COUNTERS | NEEDS_TRACEPOINTS };

struct stage *record_list_new(enum notation notation, struct output *output);
