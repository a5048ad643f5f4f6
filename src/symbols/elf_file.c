#include "symbols/elf_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"

#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got" };

struct build_id build_id_in_notes(struct bytes notes)
{
	struct cursor cursor = { .rest = notes };

	while (cursor.rest.size) {
		uint32_t name_size = cursor_u32(&cursor);
		uint32_t size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		struct bytes name = cursor_take(&cursor, align_up(name_size, 4));
		struct bytes contents = cursor_take(&cursor, size);

		if (type == NT_GNU_BUILD_ID && bytes_equal(name, BYTES_OF(ELF_NOTE_GNU)))
			return build_id_from(contents);
		cursor_take(&cursor, -size % 4);
	}
	return (struct build_id){ 0 };
}

static void take_notes(struct elf_file *file, const Elf_Data *notes)
{
	if (notes && notes->d_buf && !file->build_id.size)
		file->build_id = build_id_in_notes(bytes_at(notes->d_buf, notes->d_size));
}

/* A debug file has only sections that can be trusted, and a packed program only segments. */
static void find_build_id(struct elf_file *file)
{
	GElf_Shdr section;
	GElf_Phdr segment;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
		if (gelf_getshdr(scn, &section) && section.sh_type == SHT_NOTE)
			take_notes(file, elf_getdata(scn, NULL));
	for (int i = 0; !file->build_id.size && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			take_notes(file, elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
			                                      segment.p_filesz, ELF_T_NHDR));
}

static bool adopt(struct elf_file *file, Elf *elf)
{
	if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header)) {
		elf_end(elf);
		return false;
	}
	file->elf = elf;
	find_build_id(file);
	return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	int fd = open_regular_file(path);
	long generation = 0;
	bool opened;

	*file = (struct elf_file){ 0 };
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	fstat(fd, &file->status);
	ioctl(fd, FS_IOC_GETVERSION, &generation);
	file->generation = (uint32_t)generation;
	opened = adopt(file, elf_begin(fd, ELF_C_READ_MMAP, NULL));
	if (opened) {
		elf_cntl(file->elf, ELF_C_FDREAD);
		file->path = copy_string(path);
	}
	close(fd);
	return opened;
}

bool elf_file_open_own_vdso(struct elf_file *file)
{
	static char *copy; /* libelf wants memory that it may write */
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size = image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0;

	*file = (struct elf_file){ 0 };
	if (!size)
		return false;
	if (!copy)
		copy = copy_bytes(image, size);
	elf_version(EV_CURRENT);
	return adopt(file, elf_memory(copy, size));
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->path);
	*file = (struct elf_file){ 0 };
}

static const char *section_name(const struct elf_file *file, Elf_Scn *scn, GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (gelf_getshdr(scn, header) && !elf_getshdrstrndx(file->elf, &names))
		name = elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
		if (!strcmp(section_name(file, scn, header), name))
			return scn;
	return NULL;
}

static struct bytes section_contents(Elf_Scn *scn)
{
	const Elf_Data *data = elf_getdata(scn, NULL);

	return data && data->d_buf ? bytes_at(data->d_buf, data->d_size) : bytes_at(NULL, 0);
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

struct bytes elf_file_contents(const struct elf_file *file)
{
	size_t size = 0;
	const char *data = elf_rawfile(file->elf, &size);

	return bytes_at(data, data ? size : 0);
}

const char *elf_file_debug_link(const struct elf_file *file, uint32_t *checksum)
{
	GElf_Shdr header;
	struct cursor cursor = { .rest = section_contents(
					 elf_file_section(file, ".gnu_debuglink", &header)) };
	const char *name = cursor_c_string(&cursor);

	cursor_take(&cursor, -(strlen(name) + 1) % 4);
	*checksum = cursor_u32(&cursor);
	return cursor.overrun ? NULL : name;
}

static bool names_a_place(const struct elf_file *file, const GElf_Sym *symbol, const char *name)
{
	Elf_Scn *scn = elf_getscn(file->elf, symbol->st_shndx);
	int type = GELF_ST_TYPE(symbol->st_info);
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);
	const char *section;
	GElf_Shdr header;

	if (!name || !*name || !symbol->st_shndx || !gelf_getshdr(scn, &header) ||
	    !(header.sh_flags & SHF_ALLOC))
		return false;
	/* A module is not linked yet. Its map starts with its text. */
	if (file->header.e_type == ET_REL && strcmp(section_name(file, scn, &header), ".text") != 0)
		return false;
	if (type != STT_NOTYPE)
		return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
	/* A label. Those with a $ only tell code from data. */
	section = section_name(file, scn, &header);
	return *name != '$' && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
	       (strstr(section, "text") || strstr(section, "data"));
}

static Elf_Scn *section_of_type(const struct elf_file *file, uint32_t type, Elf_Scn *after,
                                GElf_Shdr *header)
{
	while ((after = elf_nextscn(file->elf, after)))
		if (gelf_getshdr(after, header) && header->sh_type == type)
			break;
	return after;
}

bool elf_file_add_symbols(const struct elf_file *file, uint32_t type, struct symbols *symbols)
{
	GElf_Shdr header;
	Elf_Scn *scn = section_of_type(file, type, NULL, &header);
	Elf_Data *table = scn ? elf_getdata(scn, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		int binding = GELF_ST_BIND(symbol.st_info);
		bool thumb = file->header.e_machine == EM_ARM &&
		             GELF_ST_TYPE(symbol.st_info) == STT_FUNC;

		if (names_a_place(file, &symbol, name))
			symbols_add(symbols, symbol.st_value & ~(uint64_t)thumb, symbol.st_size,
			            name,
			            binding == STB_WEAK     ? BINDING_WEAK
			            : binding == STB_GLOBAL ? BINDING_GLOBAL
			                                    : BINDING_LOCAL);
	}
	return table;
}

/* What goes into a GOT slot: a named function, or the one that a resolver at `target` picks. */
struct slot {
	const char *name;
	uint64_t target;
};

static bool is_indirect(const struct elf_file *file, const GElf_Rela *relocation)
{
	return GELF_R_TYPE(relocation->r_info) ==
	       (file->header.e_machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE);
}

static void read_slots(const struct elf_file *file, struct table *slots)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = section_of_type(file, SHT_RELA, scn, &header));) {
		Elf_Scn *linked = elf_getscn(file->elf, header.sh_link);
		Elf_Data *relocations = elf_getdata(scn, NULL);
		Elf_Data *table = elf_getdata(linked, NULL);
		GElf_Rela relocation;
		GElf_Sym symbol;

		if (!gelf_getshdr(linked, &header) || header.sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
			struct slot slot = { .target = is_indirect(file, &relocation)
				                               ? (uint64_t)relocation.r_addend
				                               : 0 };

			if (GELF_R_SYM(relocation.r_info) &&
			    gelf_getsym(table, (int)GELF_R_SYM(relocation.r_info), &symbol))
				slot.name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
			if (slot.name || slot.target)
				*(struct slot *)table_obtain(slots, BYTES_OF(relocation.r_offset),
				                             sizeof(slot)) = slot;
		}
	}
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

void elf_file_add_stubs(const struct elf_file *file, struct symbols *symbols)
{
	struct table slots = { 0 };

	read_slots(file, &slots);
	for (size_t i = 0; i < COUNT_OF(stub_sections); i++) {
		GElf_Shdr header = { 0 };
		struct bytes code =
			section_contents(elf_file_section(file, stub_sections[i], &header));
		size_t size = header.sh_entsize == 8 ? 8 : 16;

		for (size_t at = 0; at + size <= code.size; at += size) {
			uint64_t slot =
				slot_of_stub(file->header.e_machine, bytes_at(code.data + at, size),
			                     header.sh_addr + at);
			const struct slot *filled = table_find(&slots, BYTES_OF(slot));
			/* One without a name still ends the symbol before it. */
			struct symbol *stub = symbols_add(
				symbols, header.sh_addr + at, size,
				filled && filled->name ? filled->name : "", BINDING_GLOBAL);

			stub->is_stub = true;
			stub->target = filled ? filled->target : 0;
		}
	}
	table_clear(&slots, NULL);
}

bool elf_file_stub_section(const struct elf_file *file, uint64_t address, GElf_Shdr *header)
{
	for (size_t i = 0; i < COUNT_OF(stub_sections); i++)
		if (elf_file_section(file, stub_sections[i], header) &&
		    address - header->sh_addr < header->sh_size)
			return true;
	return false;
}
