/* File mode keeps the preamble in sections, before and after the records. */
#pragma once

#include "stream/in/intake.h"

/* Gives the sections to the collector, and narrows the source to the records. */
int file_header_read(struct intake *intake);
