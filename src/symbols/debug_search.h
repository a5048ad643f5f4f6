/* Finds a binary's separate debug file, which its build id or its checksum must show to be that. */
#pragma once

#include "symbols/search.h"

/* It opens `*found`, or gives false. `path` is where the recording had `file`. */
bool search_debug_file(const struct search *search, const char *path, const struct elf_file *file,
                       struct elf_file *found);
