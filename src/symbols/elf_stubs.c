#include "symbols/elf_stubs.h"

#include "base/memory.h"

/* R_AARCH64_IRELATIVE, which musl's <elf.h> lacks. */
enum { AARCH64_IRELATIVE = 1032 };

enum { STUB_NAME_MAX = 8192 };

static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

/*
 * A stub jumps through a slot of the GOT. What goes into the slot is a named function, or the one
 * that the resolver at `target` picks.
 */
struct slot {
	const char *name;
	uint64_t target;
};

static bool is_indirect(const struct elf_file *file, const GElf_Rela *relocation)
{
	return GELF_R_TYPE(relocation->r_info) ==
	       (file->header.e_machine == EM_X86_64 ? R_X86_64_IRELATIVE : AARCH64_IRELATIVE);
}

/* Fetches only this symbol. A large program has megabytes of them, and few stubs. */
static const char *name_of(const struct elf_file *file, const GElf_Shdr *table, uint64_t index)
{
	size_t size = gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	/* In both classes a symbol starts with its name. */
	struct cursor entry = { .rest = file_image_read(file->image,
		                                        table->sh_offset + index * size, 4),
		                .big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB };
	uint32_t offset = cursor_u32(&entry);
	GElf_Shdr strings;
	struct bytes text;

	if (index >= table->sh_size / size || entry.overrun ||
	    !gelf_getshdr(elf_getscn(file->elf, table->sh_link), &strings) ||
	    offset >= strings.sh_size)
		return NULL;
	text = file_image_read(file->image, strings.sh_offset + offset, STUB_NAME_MAX);
	return bytes_before_nul(text).size < text.size ? (const char *)text.data : NULL;
}

/* Gives how many slots it filled. */
static size_t fill_from(const struct elf_file *file, Elf_Scn *scn, size_t link, struct table *slots)
{
	Elf_Data *relocations = elf_file_data(file, scn);
	GElf_Shdr header = { 0 };
	bool has_names =
		gelf_getshdr(elf_getscn(file->elf, link), &header) && header.sh_type == SHT_DYNSYM;
	GElf_Rela relocation;
	size_t filled = 0;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		uint64_t index = GELF_R_SYM(relocation.r_info);
		bool indirect = is_indirect(file, &relocation);
		struct slot *slot =
			index || indirect ? table_find(slots, BYTES_OF(relocation.r_offset)) : NULL;

		if (!slot)
			continue;
		if (indirect)
			slot->target = (uint64_t)relocation.r_addend;
		else if (has_names)
			slot->name = name_of(file, &header, index);
		filled++;
	}
	return filled;
}

/* .rela.plt is small, and often has them all. */
static void fill_slots(const struct elf_file *file, struct table *slots)
{
	GElf_Shdr header;
	Elf_Scn *usual = elf_file_section(file, ".rela.plt", &header);
	size_t filled = usual ? fill_from(file, usual, header.sh_link, slots) : 0;

	for (Elf_Scn *scn = NULL; filled < table_count(slots) &&
	                          (scn = elf_file_next_of_type(file, SHT_RELA, scn, &header));)
		if (scn != usual && header.sh_flags & SHF_ALLOC)
			filled += fill_from(file, scn, header.sh_link, slots);
}

/* The GOT slot that the stub at `address` jumps through, or 0. */
static uint64_t slot_of_stub(uint16_t machine, struct bytes code, uint64_t address)
{
	for (size_t at = 0; machine == EM_X86_64 && at + 6 <= code.size; at++)
		if (code.data[at] == 0xff && code.data[at + 1] == 0x25) /* jmp *slot(%rip) */
			return address + at + 6 + (uint64_t)load_signed(code.data + at + 2, 4);
	for (size_t at = 0; machine == EM_AARCH64 && at + 8 <= code.size; at += 4) {
		uint64_t page = load32(code.data + at);
		uint64_t word = load32(code.data + at + 4);

		if ((page & 0x9f00001f) == 0x90000010) { /* adrp x16, and then ldr x17 */
			int64_t pages =
				(int64_t)(((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3)) << 43) >>
				43;

			return ((address + at) & ~0xfffull) + (uint64_t)pages * 4096 +
			       (word >> 10 & 0xfff) * 8;
		}
	}
	return 0;
}

/* A static program's section does not state the size. Its short stubs end in a two-byte nop. */
static size_t stub_size(const GElf_Shdr *header, struct bytes code)
{
	bool is_short = bytes_start_with(code, bytes_of_string("\xff\x25")) &&
	                bytes_start_with(bytes_from(code, 6), bytes_of_string("\x66\x90"));

	return header->sh_entsize == 8 || is_short ? 8 : 16;
}

struct stub {
	uint64_t start;
	size_t size;
	const struct slot *slot; /* NULL if the code is not understood */
};

struct stubs {
	struct stub *all;
	size_t count;
	struct table slots; /* by address */
};

static void find_stubs(const struct elf_file *file, const char *section, struct stubs *stubs)
{
	GElf_Shdr header = { 0 };
	struct bytes code = elf_file_bytes(file, elf_file_section(file, section, &header));
	size_t size = stub_size(&header, code);

	for (size_t at = 0; at + size <= code.size; at += size) {
		struct stub *stub = APPEND(stubs->all, stubs->count);
		uint64_t slot = slot_of_stub(file->header.e_machine, bytes_at(code.data + at, size),
		                             header.sh_addr + at);
		/* The first entry of a lazy table pushes a word and enters the dynamic linker. */
		bool enters_linker = !at && bytes_start_with(code, bytes_of_string("\xff\x35"));

		*stub = (struct stub){ header.sh_addr + at, size, NULL };
		if (slot && !enters_linker)
			stub->slot =
				table_obtain(&stubs->slots, BYTES_OF(slot), sizeof(struct slot));
	}
}

void elf_stubs_add(const struct elf_file *file, struct symbols *symbols)
{
	struct stubs stubs = { 0 };

	for (size_t i = 0; i < COUNT_OF(stub_sections); i++)
		find_stubs(file, stub_sections[i], &stubs);
	if (table_count(&stubs.slots))
		fill_slots(file, &stubs.slots);
	for (size_t i = 0; i < stubs.count; i++) {
		const struct stub *stub = &stubs.all[i];
		struct slot slot = stub->slot ? *stub->slot : (struct slot){ 0 };

		/* One without a name still ends the symbol before it. */
		symbols_add_stub(symbols, stub->start, stub->size, slot.name ? slot.name : "",
		                 slot.target);
	}
	table_clear(&stubs.slots, NULL);
	free(stubs.all);
}

bool elf_stubs_section(const struct elf_file *file, uint64_t address, GElf_Shdr *header)
{
	for (size_t i = 0; i < COUNT_OF(stub_sections); i++)
		if (elf_file_section(file, stub_sections[i], header) &&
		    address - header->sh_addr < header->sh_size)
			return true;
	return false;
}
