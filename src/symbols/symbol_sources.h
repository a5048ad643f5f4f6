/* Where a binary's symbols come from, and in which order those places are tried. */
#pragma once

#include "symbols/binary.h"

/* Fills in `binary->symbols`, once. Unless it may `wait`, it gives false while a thread reads. */
bool binary_load_symbols(struct binary *binary, bool wait);

/* The kallsyms that says where the kernel's modules are, or NULL. Likewise for `wait`. */
bool binary_load_module_list(struct binary *kernel, bool wait, struct symbols **list);
