#include "symbols/function_bounds.h"

#include <dwarf.h>

enum { TABLE_AT = 12, ENTRY_SIZE = 8, FDE_START_AT = 8 };

/* Each entry is a function's start and the address of its FDE, as offsets from `base`. */
struct index {
	uint64_t base;
	struct bytes entries;
};

/* Only in the encoding that every linker writes. */
static struct index read_index(const struct elf_file *file)
{
	GElf_Shdr header = { 0 };
	struct bytes all = elf_file_bytes(file, elf_file_section(file, ".eh_frame_hdr", &header));
	struct index index = { header.sh_addr, bytes_from(all, TABLE_AT) };

	if (!index.entries.size || file->header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    all.data[0] != 1 || (all.data[1] & 7) != DW_EH_PE_udata4 ||
	    all.data[2] != DW_EH_PE_udata4 || all.data[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		index.entries.size = 0;
	else if (load32(all.data + 8) < index.entries.size / ENTRY_SIZE)
		index.entries.size = (size_t)load32(all.data + 8) * ENTRY_SIZE;
	return index;
}

static uint64_t entry_field(const struct index *index, size_t number, size_t at)
{
	return index->base +
	       (uint64_t)load_signed(index->entries.data + number * ENTRY_SIZE + at, 4);
}

static size_t count_starting_by(const struct index *index, uint64_t address)
{
	size_t low = 0;

	for (size_t high = index->entries.size / ENTRY_SIZE; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (entry_field(index, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* 0 unless the FDE has the usual encoding, which shows in its start being that of the index. */
static uint64_t end_of_function(const struct elf_file *file, const struct index *index,
                                size_t number)
{
	uint64_t start = entry_field(index, number, 0);
	uint64_t field = entry_field(index, number, 4) + FDE_START_AT;
	GElf_Shdr frames;
	struct bytes range;

	if (!elf_file_section(file, ".eh_frame", &frames))
		return 0;
	range = file_image_read(file->image, field - frames.sh_addr + frames.sh_offset, 8);
	if (range.size < 8 || field + (uint64_t)load_signed(range.data, 4) != start)
		return 0;
	return start + load32(range.data + 4);
}

bool may_be_one_function(const struct elf_file *file, uint64_t start, uint64_t address)
{
	struct index index = read_index(file);
	size_t count = count_starting_by(&index, start);
	uint64_t end = count ? end_of_function(file, &index, count - 1) : 0;

	return count == count_starting_by(&index, address) && (end <= start || address < end);
}
