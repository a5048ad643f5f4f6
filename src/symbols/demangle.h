/* From the names that linkers use to those that people read. */
#pragma once

#include "base/buffer.h"

/* Without the function's own parameters, as perf prints it. NULL if `name` is not mangled. */
char *demangle(const char *name);
/* As other builds of perf print it. */
char *demangle_with_parameters(const char *name);

/* Adds a demangled name without its template arguments and parameter lists. */
void add_short_name(struct buffer *text, const char *name);
