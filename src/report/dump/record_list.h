/* Prints a line per record, as a pipe would carry them. */
#pragma once

#include "report/dump/printer.h"
#include "report/dump/report.h"

struct stage *record_list_new(enum notation notation, bool sorted, struct output *output);
