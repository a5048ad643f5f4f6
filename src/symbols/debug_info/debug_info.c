#include "symbols/debug_info/debug_info.h"

#include "base/memory.h"
#include "symbols/debug_info/code_ranges.h"
#include "symbols/debug_info/companions.h"
#include "symbols/debug_info/functions.h"
#include "symbols/debug_info/lines.h"

/* A unit in which an address fell. */
struct unit_in_use {
	struct unit *unit;
	struct functions functions;
	struct lines lines;
};

struct debug_info {
	struct reading_state state;
	struct units units;
	struct companions companions;
	struct table in_use;

	/* To ~offset of a unit, so that the first wins: the linker keeps the first copy of code. */
	struct range_map indexed;   /* from .debug_aranges */
	struct range_map unindexed; /* from the units themselves; clang leaves them out of it */
	struct table indexed_units;
	bool index_read;
	bool units_scanned;
};

static uint64_t first_code_address(Elf *elf)
{
	uint64_t first = UINT64_MAX;
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);)
		if (header.sh_flags & SHF_EXECINSTR)
			first = MIN(first, header.sh_addr);
	return first;
}

struct debug_info *debug_info_open(const struct elf_file *file, struct debug_paths paths)
{
	struct debug_info *info;

	/* The DWARF of a kernel module is meaningless until it is relocated. */
	if (file->header.e_type == ET_REL)
		return NULL;
	info = alloc_zeroed(1, sizeof(*info));
	sections_find(&info->units.sections, file, false, &info->state);
	if (!info->units.sections.all[SECTION_INFO].bytes.size) {
		debug_info_close(info);
		return NULL;
	}
	info->state.first_code = first_code_address(file->elf);
	info->companions.root = copy_string(paths.root ? paths.root : "");
	info->companions.binary_path = copy_string(paths.binary);
	info->companions.debug_path = copy_string(paths.debug);
	return info;
}

static void free_unit_in_use(void *value)
{
	struct unit_in_use *used = value;

	functions_free(&used->functions);
	lines_free(&used->lines);
}

void debug_info_close(struct debug_info *info)
{
	if (!info)
		return;
	table_clear(&info->in_use, free_unit_in_use);
	table_clear(&info->indexed_units, NULL);
	range_map_free(&info->indexed);
	range_map_free(&info->unindexed);
	companions_free(&info->companions);
	units_free(&info->units);
	free(info->state.trouble);
	free(info);
}

const char *debug_info_trouble(const struct debug_info *info)
{
	return info->state.trouble;
}

size_t debug_info_compressed_size(const struct debug_info *info)
{
	const struct section *section = &info->units.sections.all[SECTION_INFO];

	return section->compression ? section->bytes.size : 0;
}

void debug_info_decompress(struct debug_info *info, bool with_lines)
{
	for (enum section_id id = 0; id < SECTION_COUNT; id++)
		if (with_lines || (id != SECTION_LINE && id != SECTION_LINE_STR))
			section_bytes(&info->units.sections, id);
}

/* What .debug_aranges says of one unit. A set that we cannot read is left to scan_units(). */
static void read_index_set(struct debug_info *info, struct cursor *section)
{
	struct encoding encoding;
	struct cursor set = cursor_take_unit(section, &encoding);
	uint64_t version = cursor_number(&set, 2);
	uint64_t offset = cursor_number(&set, encoding.offset_size);
	size_t size = cursor_u8(&set);
	size_t header_size = encoding.offset_size == 4 ? 12 : 24;

	if (cursor_u8(&set) || version != 2 || (size != 4 && size != 8))
		return;
	cursor_take(&set, -header_size % (2 * size));
	while (set.rest.size) {
		uint64_t start = cursor_number(&set, size);
		uint64_t length = cursor_number(&set, size);

		if (start >= info->state.first_code)
			range_map_add(&info->indexed, start, start + length, ~offset);
	}
	table_obtain(&info->indexed_units, BYTES_OF(offset), 0);
}

static void read_index(struct debug_info *info)
{
	struct cursor section = section_cursor(&info->units.sections, SECTION_ARANGES, 0);

	info->index_read = true;
	while (section.rest.size)
		read_index_set(info, &section);
	range_map_settle(&info->indexed);
	info->units.shared = companions_shared_file(&info->companions, &info->units);
}

static void scan_units(struct debug_info *info)
{
	info->units_scanned = true;
	units_list(&info->units);
	for (size_t i = 0; i < info->units.count; i++) {
		uint64_t offset = info->units.offsets[i];
		const struct unit *unit = table_find(&info->indexed_units, BYTES_OF(offset))
		                                  ? NULL
		                                  : units_at(&info->units, offset);

		if (unit)
			code_ranges_add(unit, &unit->root, &info->unindexed, ~offset);
	}
	range_map_settle(&info->unindexed);
}

static struct unit *unit_at_address(struct debug_info *info, uint64_t address)
{
	uint64_t inverted;

	if (!info->index_read)
		read_index(info);
	if (range_map_find(&info->indexed, address, &inverted))
		return units_at(&info->units, ~inverted);
	if (!info->units_scanned)
		scan_units(info);
	return range_map_find(&info->unindexed, address, &inverted)
	               ? units_at(&info->units, ~inverted)
	               : NULL;
}

static struct unit_in_use *use_unit(struct debug_info *info, struct unit *unit)
{
	struct unit_in_use *used =
		table_obtain(&info->in_use, BYTES_OF(unit->offset), sizeof(*used));

	if (!used->unit) {
		struct unit *split = companions_split_unit(&info->companions, unit);

		used->unit = unit;
		functions_read(&used->functions, split ? split : unit);
	}
	return used;
}

static void add_scopes(struct unit_in_use *used, struct scope *innermost, struct source_frame place,
                       bool with_lines, struct source_frames *frames)
{
	size_t depth = 0;

	for (struct scope *scope = innermost; scope; scope = scope_caller(scope))
		depth++;
	frames->count = MIN(depth, SOURCE_FRAMES_MAX);
	for (struct scope *scope = innermost; scope; scope = scope_caller(scope)) {
		if (--depth < SOURCE_FRAMES_MAX) {
			scope_describe(scope, &used->functions);
			place.function = scope->name;
			place.first_line = scope->first_line;
			frames->all[depth] = place;
		}
		if (with_lines) {
			place.file = lines_file(&used->lines, scope->call_file);
			place.line = scope->call_line;
		}
	}
}

void debug_info_find(struct debug_info *info, uint64_t address, bool with_lines,
                     struct source_frames *frames)
{
	struct unit *unit = unit_at_address(info, address);
	struct unit_in_use *used = unit ? use_unit(info, unit) : NULL;
	struct scope *scope = used ? functions_find(&used->functions, address) : NULL;
	struct source_frame place = { 0 };

	frames->count = 0;
	frames->call = scope;
	if (used && with_lines) {
		if (!used->lines.unit)
			lines_read(&used->lines, unit);
		if (lines_find(&used->lines, address, &place.file, &place.line))
			frames->all[frames->count++] = place;
	}
	if (scope)
		add_scopes(used, scope, place, with_lines, frames);
}
