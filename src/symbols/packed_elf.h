/* ELF files that are compressed as a whole, with xz, gzip or zstd. */
#pragma once

#include "symbols/elf_file.h"

/* As elf_file_open(), for a kernel or module that may be compressed. */
bool packed_elf_open(struct elf_file *file, const char *path);

/* Opens the small symbol file that some distributions put inside `outer`: MiniDebugInfo. */
bool packed_elf_open_embedded(struct elf_file *file, const struct elf_file *outer);
