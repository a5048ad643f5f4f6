#include "symbols/debug_info/sections.h"

#include "base/memory.h"

#include <libdeflate.h>
#include <stdarg.h>
#include <stdio.h>
#include <zstd.h>

enum {
	COMPRESSION_ZLIB = 1,
	COMPRESSION_ZSTD = 2,
	COMPRESSION_RATIO_MAX = 1032, /* deflate's own limit */
	COMPRESSION_RATIO_REAL = 30,  /* real sections stay below it */
	STRING_MAX = 1 << 20,
	WORK_PER_BYTE = 8,
	WORK_PER_FILE = 1 << 16,
};

static const char *const section_names[SECTION_COUNT] = {
	[SECTION_INFO] = "debug_info",
	[SECTION_ABBREV] = "debug_abbrev",
	[SECTION_STR] = "debug_str",
	[SECTION_LINE_STR] = "debug_line_str",
	[SECTION_STR_OFFSETS] = "debug_str_offsets",
	[SECTION_ADDR] = "debug_addr",
	[SECTION_RANGES] = "debug_ranges",
	[SECTION_RNGLISTS] = "debug_rnglists",
	[SECTION_LINE] = "debug_line",
	[SECTION_ARANGES] = "debug_aranges",
	[SECTION_CU_INDEX] = "debug_cu_index",
	[SECTION_SUP] = "debug_sup",
	[SECTION_ALT_LINK] = "gnu_debugaltlink",
	[SECTION_FRAME] = "debug_frame",
};

void sections_complain(const struct sections *sections, const char *format, ...)
{
	char message[ERROR_MESSAGE_MAX];
	va_list arguments;

	if (sections->state->trouble)
		return;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	sections->state->trouble = copy_string(message);
}

bool sections_damaged(const struct sections *sections, enum section_id id)
{
	sections_complain(sections, "its section .%s%s is damaged, or of an unknown kind",
	                  section_names[id], sections->is_split ? ".dwo" : "");
	return false;
}

bool sections_spend(const struct sections *sections, uint64_t work)
{
	if (work > sections->state->work_left) {
		sections->state->work_left = 0;
		sections_complain(sections, "it takes far more work than its size explains");
		return false;
	}
	sections->state->work_left -= work;
	return true;
}

/* SECTION_COUNT for one that we do not read. */
static enum section_id identify(const char *name, bool is_split)
{
	enum section_id id = 0;

	name += starts_with(name, ".zdebug") ? 2 : *name == '.';
	for (; id < SECTION_COUNT; id++)
		if (starts_with(name, section_names[id]) &&
		    !strcmp(name + strlen(section_names[id]),
		            is_split && id != SECTION_CU_INDEX ? ".dwo" : ""))
			break;
	return id;
}

static struct section describe(const struct elf_file *file, Elf_Scn *scn, const GElf_Shdr *header,
                               const char *name)
{
	const Elf_Data *data = elf_rawdata(scn, NULL);
	struct cursor cursor = { .big_endian = true };
	struct section section = { .image = file->image };
	GElf_Chdr compression;

	if (!data || !data->d_buf)
		return section;
	cursor.rest = bytes_at(data->d_buf, data->d_size);
	section.full_size = data->d_size;
	file_image_fetch(file->image,
	                 bytes_at(data->d_buf, MIN(data->d_size, sizeof(compression))));
	if (header->sh_flags & SHF_COMPRESSED && gelf_getchdr(scn, &compression)) {
		cursor_take(&cursor, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
		section.compression = compression.ch_type;
		section.full_size = compression.ch_size;
	} else if (starts_with(name, ".zdebug")) {
		cursor_take(&cursor, strlen("ZLIB"));
		section.compression = COMPRESSION_ZLIB;
		section.full_size = cursor_u64(&cursor);
	}
	section.bytes = cursor.rest;
	section.full_size = MIN(section.full_size, section.bytes.size * COMPRESSION_RATIO_MAX);
	return section;
}

void sections_find(struct sections *sections, const struct elf_file *file, bool is_split,
                   struct reading_state *state)
{
	Elf *elf = file->elf;
	const char *identity = elf_getident(elf, NULL);
	size_t names = 0;
	GElf_Shdr header;

	*sections = (struct sections){
		.state = state,
		.big_endian = identity && identity[EI_DATA] == ELFDATA2MSB,
		.is_split = is_split,
	};
	state->work_left += WORK_PER_FILE;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);
		enum section_id id = name ? identify(name, is_split) : SECTION_COUNT;

		/* A section in a group holds a type unit, which has no code. */
		if (id < SECTION_COUNT && !(header.sh_flags & SHF_GROUP))
			sections->all[id] = describe(file, scn, &header, name);
	}
	for (enum section_id id = 0; id < SECTION_COUNT; id++)
		state->work_left += WORK_PER_BYTE * sections->all[id].full_size;
}

void sections_free(struct sections *sections)
{
	for (enum section_id id = 0; id < SECTION_COUNT; id++)
		free(sections->all[id].decompressed);
}

/* libdeflate, since zlib takes over twice as long, and this is most of a small run's time. */
static bool inflate_into(struct bytes compressed, uint8_t *to, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	enum libdeflate_result result;

	if (!decompressor)
		out_of_memory();
	result = libdeflate_zlib_decompress(decompressor, compressed.data, compressed.size, to,
	                                    size, NULL);
	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

static bool decompress(struct section *section)
{
	struct bytes compressed = section->bytes;
	size_t size = section->full_size;

	/* A size beyond belief is damage, and no reason to end the run. */
	section->decompressed = malloc(size + 1);
	if (!section->decompressed && size / COMPRESSION_RATIO_REAL <= compressed.size)
		out_of_memory();
	if (!section->decompressed)
		return false;
	if (section->compression == COMPRESSION_ZSTD)
		return ZSTD_decompress(section->decompressed, size, compressed.data,
		                       compressed.size) == size;
	return section->compression == COMPRESSION_ZLIB &&
	       inflate_into(compressed, section->decompressed, size);
}

static void fetch(struct sections *sections, struct section *section, struct bytes part)
{
	if (section->image && !file_image_fetch(section->image, part))
		sections_complain(sections, "its file has changed");
}

struct bytes section_bytes(struct sections *sections, enum section_id id)
{
	struct section *section = &sections->all[id];

	fetch(sections, section, section->bytes);
	section->image = NULL;
	if (section->compression) {
		bool whole = decompress(section) || sections_damaged(sections, id);

		section->bytes = bytes_at(section->decompressed, whole ? section->full_size : 0);
		section->compression = 0;
	}
	return section->bytes;
}

struct cursor section_peek(struct sections *sections, enum section_id id, uint64_t offset,
                           uint64_t size)
{
	struct section *section = &sections->all[id];
	struct bytes rest = bytes_from(
		section->compression ? section_bytes(sections, id) : section->bytes, offset);

	fetch(sections, section, bytes_at(rest.data, MIN(size, rest.size)));
	return (struct cursor){ .rest = rest, .big_endian = sections->big_endian };
}

struct cursor section_cursor(struct sections *sections, enum section_id id, uint64_t offset)
{
	section_bytes(sections, id);
	return section_peek(sections, id, offset, 0);
}

const char *section_string(struct sections *sections, enum section_id id, uint64_t offset)
{
	struct bytes rest;
	size_t size = 16;

	do {
		size *= 16;
		rest = section_peek(sections, id, offset, size).rest;
		if (rest.size && memchr(rest.data, '\0', MIN(size, rest.size)))
			return (const char *)rest.data;
	} while (size < MIN(rest.size, STRING_MAX));
	sections_damaged(sections, id);
	return NULL;
}
