/* File mode keeps the preamble in sections, before and after the records. */
#pragma once

#include "stream/in/intake.h"

/* Gives the sections to the collector, and narrows the source to the records. */
int file_header_read(struct intake *intake);

/*
 * For an input with `size` zeros where its header should be: takes the events and features from
 * `lender`, a whole file of the same run, and moves the source past the zeros.
 */
int file_header_borrow(struct intake *intake, uint64_t size, struct source *lender);
