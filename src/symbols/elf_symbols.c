#include "symbols/elf_symbols.h"

#include "base/memory.h"

/* What each symbol needs to know of its section, worked out once. */
struct home {
	bool is_mapped;
	bool has_labels;
	uint64_t end;
};

static struct home *describe_sections(const struct elf_file *file, size_t count)
{
	struct home *homes = alloc_zeroed(count, sizeof(*homes));
	bool is_module = file->header.e_type == ET_REL;
	GElf_Shdr header;

	for (size_t i = 1; i < count && gelf_getshdr(elf_getscn(file->elf, i), &header); i++) {
		const char *name = elf_file_section_name(file, &header);

		/* A module is not linked yet. Its map starts with its text. */
		homes[i].is_mapped =
			header.sh_flags & SHF_ALLOC && (!is_module || !strcmp(name, ".text"));
		homes[i].has_labels = strstr(name, "text") || strstr(name, "data");
		homes[i].end = header.sh_addr + header.sh_size;
	}
	return homes;
}

static bool names_a_place(const GElf_Sym *symbol, const struct home *home, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	if (!home->is_mapped)
		return false;
	if (type != STT_NOTYPE)
		return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
	/* A label. Those with a $ only tell code from data. */
	return home->has_labels && *name != '$' && visibility != STV_HIDDEN &&
	       visibility != STV_INTERNAL;
}

static void add(const struct elf_file *file, const GElf_Sym *entry, const struct home *home,
                const char *name, struct symbols *symbols)
{
	int type = GELF_ST_TYPE(entry->st_info);
	int binding = GELF_ST_BIND(entry->st_info);
	bool thumb = file->header.e_machine == EM_ARM && type == STT_FUNC;
	uint64_t start = entry->st_value & ~(uint64_t)thumb;
	uint64_t rest_of_section = home->end - MIN(start, home->end);
	struct symbol *symbol =
		symbols_add(symbols, start, entry->st_size ? entry->st_size : rest_of_section, name,
	                    binding == STB_WEAK     ? BINDING_WEAK
	                    : binding == STB_GLOBAL ? BINDING_GLOBAL
	                                            : BINDING_LOCAL);

	symbol->is_unsized = !entry->st_size;
	symbol->is_indirect = type == STT_GNU_IFUNC;
}

/* A string table, up to its last NUL. */
static struct bytes strings_in(const struct elf_file *file, size_t section)
{
	struct bytes strings = elf_file_bytes(file, elf_getscn(file->elf, section));

	while (strings.size && strings.data[strings.size - 1])
		strings.size--;
	return strings;
}

bool elf_symbols_add(const struct elf_file *file, uint32_t type, struct symbols *symbols)
{
	GElf_Shdr header;
	Elf_Data *table = elf_file_data(file, elf_file_next_of_type(file, type, NULL, &header));
	size_t section_count = 0;
	struct bytes strings;
	struct home *homes;
	GElf_Sym symbol;

	if (!table || elf_getshdrnum(file->elf, &section_count))
		return false;
	section_count = MIN(section_count, SHN_LORESERVE);
	homes = describe_sections(file, section_count);
	strings = strings_in(file, header.sh_link);
	symbols_reserve(symbols, table->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT));
	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		const char *name;

		if (!symbol.st_name || symbol.st_name >= strings.size ||
		    symbol.st_shndx >= section_count)
			continue;
		name = (const char *)strings.data + symbol.st_name;
		if (names_a_place(&symbol, &homes[symbol.st_shndx], name))
			add(file, &symbol, &homes[symbol.st_shndx], name, symbols);
	}
	free(homes);
	return true;
}

size_t elf_symbols_count_global(const struct elf_file *file, uint32_t type)
{
	GElf_Shdr header;
	size_t count;

	if (!file->elf || !elf_file_next_of_type(file, type, NULL, &header))
		return 0;
	count = header.sh_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return count - MIN(count, header.sh_info);
}
