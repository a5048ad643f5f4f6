/* The stubs through which a binary calls a library's function, or the variant that suits the CPU.
 */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

void elf_stubs_add(const struct elf_file *file, struct symbols *symbols);

/* The section of stubs that holds the address. */
bool elf_stubs_section(const struct elf_file *file, uint64_t address, GElf_Shdr *header);
