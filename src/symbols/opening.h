/*
 * Opens the files that symbols come from. Such a file may well be missing, but a shortage of our
 * own memory or descriptors must not look as if it were: that ends the run.
 */
#pragma once

#include "base/buffer.h"

/* For a call that failed, with errno cleared before it. This returns unless that was a shortage. */
void stop_if_short_of_resources(void);

/* -1 unless the path is a regular file that we may read. errno is 0 for one of another type. */
int open_if_present(const char *path);

/* Adds the file to `contents`. False if that added nothing. */
bool read_if_present(const char *path, struct buffer *contents);
