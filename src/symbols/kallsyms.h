/* The kernel's list of its symbols: /proc/kallsyms, or a copy. */
#pragma once

#include "symbols/symbol_table.h"

/* Parses `symbols->text` in place. Where the kernel hid the addresses, it adds nothing. */
void kallsyms_parse(struct symbols *symbols);

/* The kernel takes tens of milliseconds to print its list, so a thread can wait for it. */
struct kallsyms_reader *kallsyms_reader_start(void) __attribute__((returns_nonnull));
bool kallsyms_reader_is_done(struct kallsyms_reader *reader);

/* Frees the reader. With `symbols` it waits and fills them in; with NULL it gives up at once. */
void kallsyms_reader_end(struct kallsyms_reader *reader, struct symbols *symbols);
