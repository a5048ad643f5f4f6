/* The symbol tables of an ELF file. The names stay in the file, which must outlive them. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

/* `type` is SHT_SYMTAB or SHT_DYNSYM. False if there is no such table. */
bool elf_symbols_add(const struct elf_file *file, uint32_t type, struct symbols *symbols);

/* How many symbols of that table are not local. It reads no more than the header. */
size_t elf_symbols_count_global(const struct elf_file *file, uint32_t type);
