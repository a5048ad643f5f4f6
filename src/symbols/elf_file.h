/*
 * One ELF file, through libelf. libelf sees the file's image, of which only the headers and notes
 * are fetched at first: read the rest with elf_file_data(), or fetch it from the image.
 */
#pragma once

#include "format/bodies.h"
#include "symbols/file_image.h"

#include <gelf.h>

struct elf_file {
	Elf *elf;   /* NULL if it is not open */
	char *path; /* NULL for one that is only in memory */
	struct file_image *image;
	GElf_Ehdr header;
	struct build_id build_id;
};

/* False unless the path is a regular file that holds ELF. */
bool elf_file_open(struct elf_file *file, const char *path);
bool elf_file_open_copy(struct elf_file *file, struct bytes contents);
bool elf_file_open_own_vdso(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* In the notes of an ELF file, or of /sys/kernel/notes, which libdw could not read for us. */
struct build_id build_id_in_notes(struct bytes notes);

/* These two give NULL if there is no such section. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file_next_of_type(const struct elf_file *file, uint32_t type, Elf_Scn *after,
                               GElf_Shdr *header);
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);

/* A section's contents, fetched. NULL or empty if there are none, or if `scn` is NULL. */
Elf_Data *elf_file_data(const struct elf_file *file, Elf_Scn *scn);
struct bytes elf_file_bytes(const struct elf_file *file, Elf_Scn *scn);
struct bytes elf_file_named_bytes(const struct elf_file *file, const char *name);

/* The address at which the file's byte at `offset` is linked. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* For libdw to read: a section, or what dwarf_getcfi_elf() needs. False if the file has changed. */
bool elf_file_fetch_section(const struct elf_file *file, const char *name);
bool elf_file_fetch_eh_frame(const struct elf_file *file);
