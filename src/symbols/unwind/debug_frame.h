/*
 * A file's .debug_frame, for libdw. Given the file itself, libdw would try to unpack all of its
 * debug sections in place, under the feet of debug_info/. So it gets a file of that one section.
 */
#pragma once

#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

/* Zeroed, it is empty. */
struct debug_frame {
	struct elf_file file;
	Dwarf *dwarf;
};

/* `file` may be NULL. */
bool has_debug_frame(const struct elf_file *file);

/* False if the file has changed before the section was read. */
bool debug_frame_open(struct debug_frame *frame, const struct elf_file *file);
void debug_frame_close(struct debug_frame *frame);

/* NULL if it is empty or damaged. */
static inline Dwarf_CFI *debug_frame_table(const struct debug_frame *frame)
{
	return frame->dwarf ? dwarf_getcfi(frame->dwarf) : NULL;
}
