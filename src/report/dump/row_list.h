/* Prints a line per sample or counter reading, with the chosen fields. */
#pragma once

#include "report/dump/printer.h"
#include "report/dump/report.h"

/* With `sorted`, or with a field that needs the machine, the rows are in time order. */
struct stage *row_list_new(const struct columns *columns, enum notation notation, bool sorted,
                           struct symbol_options options, struct output *output);
