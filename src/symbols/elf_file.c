#include "symbols/elf_file.h"

#include "base/memory.h"
#include "symbols/opening.h"

#include <errno.h>
#include <sys/auxv.h>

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
	if (notes && notes->d_buf)
		file->build_id = build_id_in_notes(bytes_at(notes->d_buf, notes->d_size));
}

/* A debug file has only sections that can be trusted, and a packed program only segments. */
static void find_build_id(struct elf_file *file)
{
	GElf_Shdr section;
	GElf_Phdr segment;

	for (Elf_Scn *scn = NULL;
	     !file->build_id.size && (scn = elf_file_next_of_type(file, SHT_NOTE, scn, &section));)
		take_notes(file, elf_file_data(file, scn));
	for (int i = 0; !file->build_id.size && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE &&
		    file_image_read(file->image, segment.p_offset, segment.p_filesz).size)
			take_notes(file, elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
			                                      segment.p_filesz, ELF_T_NHDR));
}

/* libelf reads the two tables as soon as it is given the image, so it cannot say where they are. */
static void fetch_headers(struct file_image *image)
{
	struct cursor header = { .rest = file_image_read(image, 0, sizeof(Elf64_Ehdr)) };
	struct bytes identity = cursor_take(&header, EI_NIDENT);
	size_t word = identity.size && identity.data[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	uint64_t segments_at;
	uint64_t sections_at;
	uint64_t size;

	header.big_endian = identity.size && identity.data[EI_DATA] == ELFDATA2MSB;
	cursor_take(&header, 8 + word); /* type, machine, version and entry */
	segments_at = cursor_number(&header, word);
	sections_at = cursor_number(&header, word);
	cursor_take(&header, 8); /* flags, and the sizes of this header and of a segment's */
	file_image_read(image, segments_at, cursor_number(&header, 2) * sizeof(Elf64_Phdr));
	cursor_take(&header, 2);
	size = cursor_number(&header, 2) * sizeof(Elf64_Shdr);
	/* With too many sections for this field, it is 0. */
	if (sections_at)
		file_image_read(image, sections_at, size ? size : UINT64_MAX);
}

static bool adopt(struct elf_file *file, struct file_image *image)
{
	size_t names = 0;

	*file = (struct elf_file){ .image = image };
	if (!image)
		return false;
	fetch_headers(image);
	elf_version(EV_CURRENT);
	errno = 0;
	file->elf = elf_memory((char *)image->data, image->size);
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF ||
	    !gelf_getehdr(file->elf, &file->header)) {
		stop_if_short_of_resources();
		elf_file_close(file);
		return false;
	}
	if (!elf_getshdrstrndx(file->elf, &names))
		elf_file_data(file, elf_getscn(file->elf, names));
	find_build_id(file);
	return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	if (!adopt(file, file_image_open(path, bytes_of_string(ELFMAG))))
		return false;
	file->path = copy_string(path);
	return true;
}

bool elf_file_open_copy(struct elf_file *file, struct bytes contents)
{
	return adopt(file, file_image_copy(contents));
}

bool elf_file_open_own_vdso(struct elf_file *file)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size = image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0;

	return elf_file_open_copy(file, bytes_at(image, size));
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	file_image_free(file->image);
	free(file->path);
	*file = (struct elf_file){ 0 };
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (!elf_getshdrstrndx(file->elf, &names))
		name = elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
		if (gelf_getshdr(scn, header) && !strcmp(elf_file_section_name(file, header), name))
			return scn;
	return NULL;
}

Elf_Scn *elf_file_next_of_type(const struct elf_file *file, uint32_t type, Elf_Scn *after,
                               GElf_Shdr *header)
{
	while ((after = elf_nextscn(file->elf, after)))
		if (gelf_getshdr(after, header) && header->sh_type == type)
			break;
	return after;
}

Elf_Data *elf_file_data(const struct elf_file *file, Elf_Scn *scn)
{
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(scn, &header) || header.sh_type == SHT_NOBITS ||
	    header.sh_size > file->image->size ||
	    !file_image_read(file->image, header.sh_offset, header.sh_size).size)
		return NULL;
	errno = 0;
	data = elf_getdata(scn, NULL);
	if (!data)
		stop_if_short_of_resources();
	return data && data->d_buf ? data : NULL;
}

struct bytes elf_file_bytes(const struct elf_file *file, Elf_Scn *scn)
{
	const Elf_Data *data = elf_file_data(file, scn);

	return data ? bytes_at(data->d_buf, data->d_size) : bytes_at(NULL, 0);
}

struct bytes elf_file_named_bytes(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	return elf_file_bytes(file, elf_file_section(file, name, &header));
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;
	GElf_Shdr section;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	/* In the files of perf inject --jit, the segment may be missing or end too early. */
	for (Elf_Scn *scn = NULL;
	     (scn = elf_file_next_of_type(file, SHT_PROGBITS, scn, &section));) {
		if (section.sh_flags & SHF_EXECINSTR &&
		    offset - section.sh_offset < section.sh_size) {
			*address = offset - section.sh_offset + section.sh_addr;
			return true;
		}
	}
	return false;
}

/* Without sections, nothing says where .eh_frame ends. */
static bool fetch_all_for_eh_frame(const struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			return file_image_read(file->image, 0, UINT64_MAX).size;
	return true;
}

bool elf_file_fetch_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	return !elf_file_section(file, name, &header) || header.sh_type == SHT_NOBITS ||
	       header.sh_offset >= file->image->size || !header.sh_size ||
	       file_image_read(file->image, header.sh_offset, header.sh_size).size;
}

bool elf_file_fetch_eh_frame(const struct elf_file *file)
{
	GElf_Shdr header;

	if (!elf_file_section(file, ".eh_frame", &header))
		return fetch_all_for_eh_frame(file);
	return elf_file_fetch_section(file, ".eh_frame") &&
	       elf_file_fetch_section(file, ".eh_frame_hdr");
}
