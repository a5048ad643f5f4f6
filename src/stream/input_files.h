/* The files behind a tool's inputs: whether an output would hit them, and whether they changed. */
#pragma once

#include "stream/input.h"

#include <sys/stat.h>

/* Whether this file is an input, or part of a directory that is. */
bool input_reads_file(const struct input *input, const struct stat *file);

/* Whether a file at `path` would be read as part of an input directory. It need not exist. */
bool input_directory_claims(const struct input *input, const char *path);

/* The rest give 0, or -1 through fail(). */

/* No input has been overwritten since it was opened. One that has grown is taken as appended to. */
int input_check_unchanged(const struct input *input);

/* If `path` is an input, nobody is still writing it. */
int input_check_replaceable(const struct input *input, const char *path);
