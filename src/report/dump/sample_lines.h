/*
 * Prints the same fields of many samples, as print_field() would but several times as fast.
 * For each event it works out once where the numbers lie, and it remembers the text of fields
 * that repeat, such as a sample's event, pid and tid.
 */
#pragma once

#include "report/dump/printer.h"

/* Set the first two, and zero the rest. */
struct sample_lines {
	struct printer *printer;
	const struct columns *columns;

	struct line_plan *by_event;
	size_t event_count;
	struct remembered_text *remembered;
};

/* Call before the first sample, and whenever the events or the columns have changed. */
void sample_lines_reset(struct sample_lines *lines, size_t event_count);
void sample_lines_free(struct sample_lines *lines);

/* For the sample in hand, unless it reads counters. The caller starts and ends the line. */
void sample_lines_print(struct sample_lines *lines, struct query_state *state);
