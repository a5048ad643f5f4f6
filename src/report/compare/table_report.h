/* A comparison for people: the total, a table of functions, and what the runs could show. */
#pragma once

#include "report/compare/gate.h"

void add_text_report(struct buffer *text, const struct changes *changes, const struct gate *gate,
                     size_t rows_max);
void add_markdown_report(struct buffer *text, const struct changes *changes,
                         const struct gate *gate, size_t rows_max);

/* The sentence of those that tells the smallest change that could have been found. */
void add_limits(struct buffer *text, const struct changes *changes);
