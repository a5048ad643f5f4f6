/* What users type: numbers, durations, lists and files of lines. Failures use fail(). */
#pragma once

#include "base/bytes.h"

/* Cuts white space from both ends, in place. */
char *trim(char *text);

/* A whole decimal number within the limits. */
int parse_integer(const char *text, int64_t least, int64_t most, int64_t *value);

/*
 * Reads digits with an optional fraction from *text and multiplies them by `scale`, exactly.
 * False if there are none, or if the product is too large or not whole.
 */
bool scan_scaled(const char **text, uint64_t scale, uint64_t *value);

/* Nanoseconds in a unit such as "ms", or 0 if there is no such unit. */
uint64_t time_unit(struct bytes name);

/* "1.5s" or "500us" in nanoseconds. A bare number counts `bare_unit`s. */
int parse_duration(const char *text, uint64_t bare_unit, uint64_t *ns);

/* "500", "64k", "1.5M" or "2 GiB" in bytes. Each unit is 1024 of the one before. */
int parse_size(const char *text, uint64_t *size);

typedef int (*text_handler)(void *context, char *text);

/* Each line that is not blank, trimmed. An error gets the file's name and the line's number. */
int for_each_line(const char *path, text_handler handle, void *context);

/* Each item of a comma-separated list, where file://NAME stands for that file's lines. */
int for_each_list_item(const char *list, text_handler handle, void *context);
