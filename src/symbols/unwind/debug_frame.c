#include "symbols/unwind/debug_frame.h"

#include "base/memory.h"
#include "symbols/debug_info/sections.h"
#include "symbols/opening.h"

#include <errno.h>

#define SECTION_NAMES "\0.debug_frame"

/* The section's contents follow it. */
struct wrapper {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	char names[sizeof(SECTION_NAMES)];
};

/* NULL if there is none. Go before 1.19 writes the second. */
static const char *section_name(const struct elf_file *file)
{
	static const char *const names[] = { ".debug_frame", ".zdebug_frame" };
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (elf_file_section(file, names[i], &header) && header.sh_type != SHT_NOBITS)
			return names[i];
	return NULL;
}

bool has_debug_frame(const struct elf_file *file)
{
	return file && section_name(file);
}

static bool wrap(struct elf_file *wrapped, const struct elf_file *file, struct bytes contents)
{
	struct wrapper wrapper = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			             BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_DYN,
			.e_machine = file->header.e_machine,
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct wrapper, sections),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = COUNT_OF(wrapper.sections),
			.e_shstrndx = 1,
		},
		.sections[1] = { .sh_type = SHT_STRTAB,
		                 .sh_offset = offsetof(struct wrapper, names),
		                 .sh_size = sizeof(SECTION_NAMES) },
		.sections[2] = { .sh_name = 1,
		                 .sh_type = SHT_PROGBITS,
		                 .sh_offset = sizeof(wrapper),
		                 .sh_size = contents.size },
		.names = SECTION_NAMES,
	};
	struct buffer whole = { 0 };
	bool opened;

	buffer_add(&whole, BYTES_OF(wrapper));
	buffer_add(&whole, contents);
	opened = elf_file_open_copy(wrapped, buffer_bytes(&whole));
	buffer_free(&whole);
	return opened;
}

bool debug_frame_open(struct debug_frame *frame, const struct elf_file *file)
{
	struct reading_state state = { 0 };
	struct sections sections;

	if (!elf_file_fetch_section(file, section_name(file)))
		return false;
	sections_find(&sections, file, false, &state);
	if (wrap(&frame->file, file, section_bytes(&sections, SECTION_FRAME))) {
		errno = 0;
		frame->dwarf = dwarf_begin_elf(frame->file.elf, DWARF_C_READ, NULL);
		if (!frame->dwarf)
			stop_if_short_of_resources();
	}
	sections_free(&sections);
	free(state.trouble);
	return true;
}

void debug_frame_close(struct debug_frame *frame)
{
	dwarf_end(frame->dwarf);
	elf_file_close(&frame->file);
}
