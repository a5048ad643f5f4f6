/* From the names that linkers use to those that people read. */
#pragma once

#include "base/buffer.h"

/* Without the function's own parameters, as perf prints it. NULL if `name` is not mangled. */
char *demangle(const char *name);
/* As other builds of perf print it. */
char *demangle_with_parameters(const char *name);

/* Cuts it off "cfree@GLIBC_2.2.5" or "exp@@GLIBC_2.29". False if there is none, as in "f@plt". */
bool cut_symbol_version(struct bytes *name);

/* Adds a demangled name without its template arguments, parameter lists and symbol version. */
void add_short_name(struct buffer *text, const char *name);
