/* The DWARF sections of one file. Each is decompressed when it is first read. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "symbols/elf_file.h"

enum section_id {
	SECTION_INFO,
	SECTION_ABBREV,
	SECTION_STR,
	SECTION_LINE_STR,
	SECTION_STR_OFFSETS,
	SECTION_ADDR,
	SECTION_RANGES,
	SECTION_RNGLISTS,
	SECTION_LINE,
	SECTION_ARANGES,
	SECTION_CU_INDEX,
	SECTION_SUP,
	SECTION_ALT_LINK,
	SECTION_FRAME,
	SECTION_COUNT
};

/* What all the files that describe one binary share. */
struct reading_state {
	char *trouble;       /* the first thing that could not be read */
	uint64_t work_left;  /* see sections_spend() */
	uint64_t first_code; /* linkers move the ranges of discarded functions below this */
};

struct section {
	struct bytes bytes;
	struct file_image *image; /* that `bytes` are yet to be fetched into, or NULL */
	uint32_t compression;     /* ELFCOMPRESS_..., or 0 once `bytes` are the contents */
	uint64_t full_size;
	uint8_t *decompressed;
};

struct sections {
	struct section all[SECTION_COUNT];
	struct reading_state *state;
	bool big_endian;
	bool is_split; /* of a .dwo or .dwp file */
};

/* `file` must outlive the sections, but only this function calls libelf. */
void sections_find(struct sections *sections, const struct elf_file *file, bool is_split,
                   struct reading_state *state);
void sections_free(struct sections *sections);

/* Empty if it is missing or damaged. */
struct bytes section_bytes(struct sections *sections, enum section_id id);
struct cursor section_cursor(struct sections *sections, enum section_id id, uint64_t offset);
/*
 * For the large sections, of which little is needed: only `size` bytes are read from the file, and
 * those after them may be zeros.
 */
struct cursor section_peek(struct sections *sections, enum section_id id, uint64_t offset,
                           uint64_t size);
/* NULL unless a whole string is there. */
const char *section_string(struct sections *sections, enum section_id id, uint64_t offset);

void sections_complain(const struct sections *sections, const char *format, ...) PRINTF(2);
/* Complains of damage, and gives false. */
bool sections_damaged(const struct sections *sections, enum section_id id);

/*
 * Entries may share lists and tables, so a crafted file could ask for quadratic time and memory.
 * Each file brings an allowance in proportion to its size; this gives false once that is used up.
 */
bool sections_spend(const struct sections *sections, uint64_t work);
