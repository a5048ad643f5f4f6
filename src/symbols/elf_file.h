/* What we need from one ELF file, through libelf. */
#pragma once

#include "format/bodies.h"
#include "symbols/symbol_table.h"

#include <gelf.h>
#include <sys/stat.h>

struct elf_file {
	Elf *elf;   /* NULL if it is not open */
	char *path; /* NULL for one that is only in memory */
	GElf_Ehdr header;
	struct build_id build_id;
	struct stat status;
	uint64_t generation; /* of the inode; 0 if the file system does not tell */
};

/* False unless the path is a regular file that holds ELF. */
bool elf_file_open(struct elf_file *file, const char *path);
bool elf_file_open_own_vdso(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* In the notes of an ELF file, or of /sys/kernel/notes. */
struct build_id build_id_in_notes(struct bytes notes);

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The address at which the file's byte at `offset` is linked. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
struct bytes elf_file_contents(const struct elf_file *file);

/* The name in .gnu_debuglink, or NULL. */
const char *elf_file_debug_link(const struct elf_file *file, uint32_t *checksum);

/* `type` is SHT_SYMTAB or SHT_DYNSYM. False if there is no such table. */
bool elf_file_add_symbols(const struct elf_file *file, uint32_t type, struct symbols *symbols);
void elf_file_add_stubs(const struct elf_file *file, struct symbols *symbols);

/* The section of PLT stubs that holds the address. */
bool elf_file_stub_section(const struct elf_file *file, uint64_t address, GElf_Shdr *header);
