/* Prints a line per sample or counter reading, with the chosen fields. */
#pragma once

#include "report/dump/printer.h"
#include "report/report.h"

unsigned columns_needs(const struct columns *columns, const struct preamble *preamble);

struct stage *row_list_new(const struct columns *columns, enum notation notation,
                           struct symbol_options options, struct output *output);
