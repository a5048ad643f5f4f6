/* Ctrl-C reaches the whole pipeline, and perf record writes most of its data after it. */
#pragma once

#include <stdbool.h>

/* With `drain`, the first SIGINT is only remembered. One that is ignored already stays so. */
void signals_init(bool drain);

/* A file to remove if a signal ends the tool; NULL for none. */
void signals_guard_file(const char *path);

/* Ends the tool by the signal that was remembered, if any. */
void signals_raise_pending(void);

_Noreturn void signals_die_of(int number);
