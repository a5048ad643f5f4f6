#include "symbols/debug_info/companions.h"

#include "base/memory.h"
#include "base/text.h"
#include "symbols/elf_file.h"

struct companion {
	struct elf_file file; /* not open for a part of the package */
	struct units units;
};

static struct companion *add_companion(struct companions *companions)
{
	return *APPEND(companions->all, companions->count) =
	               alloc_zeroed(1, sizeof(struct companion));
}

static void drop_last(struct companions *companions)
{
	struct companion *companion = companions->all[--companions->count];

	units_free(&companion->units);
	elf_file_close(&companion->file);
	free(companion);
}

static struct companion *open_companion(struct companions *companions, const char *path,
                                        const struct units *of, bool is_split)
{
	struct companion *companion = add_companion(companions);

	if (!elf_file_open(&companion->file, path)) {
		drop_last(companions);
		return NULL;
	}
	sections_find(&companion->units.sections, &companion->file, is_split, of->sections.state);
	return companion;
}

static char *path_beside(const char *neighbour, const char *name)
{
	char *real = realpath(neighbour, NULL);
	char *path = real ? format_string("%.*s/%s", (int)(strrchr(real, '/') - real), real, name)
	                  : copy_string("");

	free(real);
	return path;
}

static void free_paths(char **paths, size_t count)
{
	while (count)
		free(paths[--count]);
}

/* What a file says of the shared one, or what a DWARF 5 shared file says of itself. */
struct link {
	const char *name;
	struct bytes id;
};

static struct link read_link(struct sections *sections)
{
	struct cursor gnu = section_cursor(sections, SECTION_ALT_LINK, 0);
	struct cursor standard = section_cursor(sections, SECTION_SUP, 3);
	struct link link = { .name = cursor_c_string(gnu.rest.size ? &gnu : &standard) };

	link.id = gnu.rest.size ? gnu.rest : cursor_take(&standard, cursor_uleb(&standard));
	return link;
}

static char *path_by_id(const char *root, struct bytes id)
{
	struct buffer path = { 0 };

	buffer_printf(&path, "%s/usr/lib/debug/.build-id/", root);
	text_add_hex_bytes(&path, bytes_at(id.data, MIN(id.size, 1)));
	buffer_add_char(&path, '/');
	text_add_hex_bytes(&path, bytes_from(id, 1));
	buffer_add_string(&path, ".debug");
	return buffer_string(&path);
}

struct units *companions_shared_file(struct companions *companions, struct units *file)
{
	struct link link = read_link(&file->sections);
	struct companion *found = NULL;
	char *paths[3];

	if (!*link.name)
		return NULL;
	paths[0] = *link.name == '/' ? format_string("%s%s", companions->root, link.name)
	                             : path_beside(companions->debug_path, link.name);
	paths[1] = path_by_id(companions->root, link.id);
	paths[2] = path_beside(companions->debug_path, base_name(link.name));
	for (size_t i = 0; !found && i < COUNT_OF(paths); i++) {
		found = open_companion(companions, paths[i], file, false);
		if (found && !bytes_equal(link.id, build_id_bytes(&found->file.build_id)) &&
		    !bytes_equal(link.id, read_link(&found->units.sections).id)) {
			drop_last(companions);
			found = NULL;
		}
	}
	free_paths(paths, COUNT_OF(paths));
	if (!found)
		sections_complain(&file->sections, "%s is missing, or is from another build",
		                  link.name);
	return found ? &found->units : NULL;
}

/* The skeleton's unit in the last companion, which is dropped if it has none. */
static struct unit *claim_unit(struct companions *companions, struct unit *skeleton)
{
	struct units *file = &companions->all[companions->count - 1]->units;

	file->skeleton = skeleton;
	units_list(file);
	for (size_t i = 0; i < file->count; i++) {
		struct unit *unit = units_at(file, file->offsets[i]);

		if (unit &&
		    unit->root.values[AT_DWO_ID].number == skeleton->root.values[AT_DWO_ID].number)
			return unit;
	}
	drop_last(companions);
	return NULL;
}

/* The package's index: a hash table from ids to rows, and per row a part of each section. */
struct package_index {
	struct sections *sections;
	uint64_t columns;
	uint64_t rows;
	uint64_t slots;
};

enum { INDEX_HEADER_SIZE = 16, INDEX_COLUMNS_MAX = 16 };

static uint64_t index_number(const struct package_index *index, uint64_t offset, size_t size)
{
	struct cursor cursor = section_cursor(index->sections, SECTION_CU_INDEX, offset);

	return cursor_number(&cursor, size);
}

/* Rows count from 1. Gives 0 if the package does not have the unit. */
static uint64_t find_row(const struct package_index *index, uint64_t id)
{
	uint64_t slot = id;

	for (uint64_t i = 0; i < index->slots && sections_spend(index->sections, 1); i++) {
		uint64_t row;

		slot &= index->slots - 1;
		row = index_number(index, INDEX_HEADER_SIZE + 8 * index->slots + 4 * slot, 4);
		if (!row || index_number(index, INDEX_HEADER_SIZE + 8 * slot, 8) == id)
			return row;
		slot += id >> 32 | 1;
	}
	return 0;
}

static enum section_id section_of_column(uint64_t column_id)
{
	switch (column_id) {
	case DW_SECT_INFO:
		return SECTION_INFO;
	case DW_SECT_ABBREV:
		return SECTION_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return SECTION_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return SECTION_RNGLISTS;
	default:
		return SECTION_COUNT;
	}
}

static struct section borrow(struct sections *package, enum section_id id, uint64_t offset,
                             uint64_t size)
{
	struct bytes rest = section_peek(package, id, offset, 0).rest;

	return (struct section){ .bytes = bytes_at(rest.data, MIN(size, rest.size)),
		                 .image = package->all[id].image };
}

/* Makes the sections that the .dwo file had before it was packed. */
static void unpack_row(const struct package_index *index, uint64_t row, struct sections *part)
{
	struct sections *package = index->sections;

	*part = (struct sections){
		.all[SECTION_STR] = borrow(package, SECTION_STR, 0, UINT64_MAX),
		.state = package->state,
		.big_endian = package->big_endian,
		.is_split = true,
	};
	for (uint64_t column = 0; column < MIN(index->columns, INDEX_COLUMNS_MAX); column++) {
		uint64_t top = INDEX_HEADER_SIZE + 12 * index->slots + 4 * column;
		uint64_t offset = index_number(index, top + 4 * index->columns * row, 4);
		uint64_t size =
			index_number(index, top + 4 * index->columns * (index->rows + row), 4);
		enum section_id id = section_of_column(index_number(index, top, 4));

		if (id < SECTION_COUNT)
			part->all[id] = borrow(package, id, offset, size);
	}
}

static void search_package(struct companions *companions, const struct units *file)
{
	char *paths[] = { format_string("%s.dwp", companions->binary_path),
		          format_string("%s.dwp", companions->debug_path) };
	struct companion *found = NULL;

	for (size_t i = 0; !found && i < COUNT_OF(paths); i++)
		found = open_companion(companions, paths[i], file, true);
	free_paths(paths, COUNT_OF(paths));
	companions->package = found ? &found->units : NULL;
	companions->package_searched = true;
}

static struct unit *unit_in_package(struct companions *companions, struct unit *skeleton)
{
	struct package_index index;
	uint64_t row;

	if (!companions->package_searched)
		search_package(companions, skeleton->file);
	if (!companions->package)
		return NULL;
	index.sections = &companions->package->sections;
	index.columns = index_number(&index, 4, 4);
	index.rows = index_number(&index, 8, 4);
	index.slots = index_number(&index, 12, 4);
	row = find_row(&index, skeleton->root.values[AT_DWO_ID].number);
	if (!row)
		return NULL;
	unpack_row(&index, row, &add_companion(companions)->units.sections);
	return claim_unit(companions, skeleton);
}

struct unit *companions_split_unit(struct companions *companions, struct unit *skeleton)
{
	const char *name = unit_string(skeleton, skeleton->root.values[AT_DWO_NAME]);
	const char *directory = unit_string(skeleton, skeleton->root.values[AT_COMP_DIR]);
	struct unit *unit = name ? unit_in_package(companions, skeleton) : NULL;
	char *paths[3];

	if (unit || !name)
		return unit;
	paths[0] = format_string("%s%s/%s", companions->root,
	                         directory && *name != '/' ? directory : "", name);
	paths[1] = path_beside(companions->binary_path, name);
	paths[2] = path_beside(companions->binary_path, base_name(name));
	for (size_t i = 0; !unit && i < COUNT_OF(paths); i++)
		if (open_companion(companions, paths[i], skeleton->file, true))
			unit = claim_unit(companions, skeleton);
	free_paths(paths, COUNT_OF(paths));
	if (!unit)
		sections_complain(&skeleton->file->sections,
		                  "%s is missing, or is from another build", name);
	return unit;
}

void companions_free(struct companions *companions)
{
	while (companions->count)
		drop_last(companions);
	free(companions->all);
	free(companions->root);
	free(companions->binary_path);
	free(companions->debug_path);
}
