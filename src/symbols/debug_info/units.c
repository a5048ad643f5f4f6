#include "symbols/debug_info/units.h"

#include "base/memory.h"

enum { HEADER_SIZE_MAX = 64, ENTRY_SIZE_MAX = 1 << 16, ENTRY_SIZE_USUAL = 256 };

static void read_attributes(const struct unit *unit, const struct abbreviation *abbreviation,
                            struct cursor *cursor, struct entry *entry)
{
	memset(entry->values, 0, sizeof(entry->values));
	for (size_t i = 0; i < abbreviation->form_count; i++) {
		const struct attribute_form *form =
			&unit->abbreviations->forms[abbreviation->first_form + i];
		struct form_value value = form_read(cursor, form->form, unit->encoding);

		value.number += form->constant;
		entry->values[form->attribute] = value;
	}
}

static void skip_attributes(const struct unit *unit, const struct abbreviation *abbreviation,
                            struct cursor *cursor)
{
	size_t fixed = abbreviation->size_varies ? 0 : abbreviation->size;

	for (size_t i = 0; abbreviation->size_varies && i < abbreviation->form_count; i++) {
		const struct attribute_form *form =
			&unit->abbreviations->forms[abbreviation->first_form + i];

		if (form->size != FORM_SIZE_VARIES) {
			fixed += form->size;
			continue;
		}
		cursor_take(cursor, fixed);
		form_read(cursor, form->form, unit->encoding);
		fixed = 0;
	}
	cursor_take(cursor, fixed);
}

/* A cursor on at most `size` bytes, that ends with the unit. */
static struct cursor unit_cursor(const struct unit *unit, uint64_t offset, uint64_t size)
{
	struct cursor cursor;

	size = offset < unit->end ? MIN(size, unit->end - offset) : 0;
	cursor = section_peek(&unit->file->sections, SECTION_INFO, offset, size);
	cursor.rest.size = size;
	return cursor;
}

struct walk walk_from(const struct unit *unit, uint64_t offset)
{
	return (struct walk){ .unit = unit, .cursor = unit_cursor(unit, offset, UINT64_MAX) };
}

bool walk_to(struct walk *walk, uint32_t tag, struct entry *entry)
{
	const struct unit *unit = walk->unit;
	size_t size_before = walk->cursor.rest.size;
	bool found = false;

	walk->shallowest = SIZE_MAX;
	while (!found && !walk->finished && walk->cursor.rest.size) {
		uint64_t offset = unit->end - walk->cursor.rest.size;
		uint64_t code = cursor_uleb(&walk->cursor);
		const struct abbreviation *abbreviation;

		if (!code) {
			walk->finished = walk->next_depth-- <= 1;
			continue;
		}
		abbreviation = abbreviations_find(unit->abbreviations, code);
		if (!abbreviation)
			break;
		walk->depth = walk->next_depth;
		walk->shallowest = MIN(walk->shallowest, walk->depth);
		walk->next_depth += abbreviation->has_children;
		walk->finished = !walk->next_depth;
		found = abbreviation->tag == tag &&
		        (abbreviation->has_code || tag == DW_TAG_inlined_subroutine);
		entry->offset = offset;
		if (found)
			read_attributes(unit, abbreviation, &walk->cursor, entry);
		else
			skip_attributes(unit, abbreviation, &walk->cursor);
	}
	if (walk->cursor.overrun)
		return sections_damaged(&unit->file->sections, SECTION_INFO);
	return sections_spend(&unit->file->sections, size_before - walk->cursor.rest.size) && found;
}

static bool read_entry_within(const struct unit *unit, uint64_t offset, uint64_t size,
                              struct entry *entry)
{
	struct cursor cursor = unit_cursor(unit, offset, size);
	uint64_t code = cursor_uleb(&cursor);
	const struct abbreviation *abbreviation =
		code ? abbreviations_find(unit->abbreviations, code) : NULL;

	entry->offset = offset;
	if (abbreviation)
		read_attributes(unit, abbreviation, &cursor, entry);
	return abbreviation && !cursor.overrun;
}

static bool read_entry(const struct unit *unit, uint64_t offset, struct entry *entry)
{
	return read_entry_within(unit, offset, ENTRY_SIZE_USUAL, entry) ||
	       read_entry_within(unit, offset, ENTRY_SIZE_MAX, entry) ||
	       sections_damaged(&unit->file->sections, SECTION_INFO);
}

static struct abbreviations *abbreviations_at(struct units *file, uint64_t offset,
                                              struct encoding encoding)
{
	uint64_t key[] = { offset, encoding.version, encoding.address_size, encoding.offset_size };
	struct abbreviations *table =
		table_obtain(&file->abbreviations, BYTES_OF(key), sizeof(*table));

	if (!table->sections)
		*table = (struct abbreviations){
			.sections = &file->sections,
			.unread = section_cursor(&file->sections, SECTION_ABBREV, offset),
			.encoding = encoding,
		};
	return table;
}

static void open_unit(struct unit *unit)
{
	struct sections *sections = &unit->file->sections;
	struct encoding *encoding = &unit->encoding;
	struct cursor section = section_peek(sections, SECTION_INFO, unit->offset, HEADER_SIZE_MAX);
	struct cursor header = cursor_take_unit(&section, encoding);
	uint64_t version = cursor_number(&header, 2);
	uint8_t type = version >= 5 ? cursor_u8(&header) : DW_UT_compile;
	struct form_value split_id = { 0 };
	uint64_t abbreviations;

	encoding->version = (uint8_t)version;
	if (version >= 5)
		encoding->address_size = cursor_u8(&header);
	abbreviations = cursor_number(&header, encoding->offset_size);
	if (version < 5)
		encoding->address_size = cursor_u8(&header);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		split_id = (struct form_value){ DW_FORM_data8, cursor_u64(&header) };
	if (header.overrun || version < 2 || version > 5 ||
	    (encoding->address_size != 4 && encoding->address_size != 8)) {
		sections_damaged(sections, SECTION_INFO);
		return;
	}
	if (type == DW_UT_type || type == DW_UT_split_type || !header.rest.size)
		return;
	unit->end = sections->all[SECTION_INFO].bytes.size - section.rest.size;
	unit->abbreviations = abbreviations_at(unit->file, abbreviations, *encoding);
	if (!read_entry(unit, unit->end - header.rest.size, &unit->root))
		unit->abbreviations = NULL;
	if (split_id.form)
		unit->root.values[AT_DWO_ID] = split_id;
}

struct unit *units_at(struct units *file, uint64_t offset)
{
	struct unit *unit = table_obtain(&file->opened, BYTES_OF(offset), sizeof(*unit));

	if (!unit->file) {
		*unit = (struct unit){ .file = file, .offset = offset };
		open_unit(unit);
	}
	return unit->abbreviations ? unit : NULL;
}

void units_list(struct units *file)
{
	struct encoding encoding;

	for (uint64_t offset = 0; !file->listed;) {
		struct cursor section =
			section_peek(&file->sections, SECTION_INFO, offset, HEADER_SIZE_MAX);
		size_t size = section.rest.size;

		if (size && cursor_take_unit(&section, &encoding).rest.size)
			*APPEND(file->offsets, file->count) = offset;
		if (section.overrun)
			sections_damaged(&file->sections, SECTION_INFO);
		offset += size - section.rest.size;
		file->listed = !section.rest.size;
	}
}

static void free_abbreviations(void *table)
{
	abbreviations_free(table);
}

void units_free(struct units *file)
{
	table_clear(&file->opened, NULL);
	table_clear(&file->abbreviations, free_abbreviations);
	free(file->offsets);
	sections_free(&file->sections);
}

static struct unit *unit_around(struct units *file, uint64_t offset)
{
	size_t before;

	if (!file)
		return NULL;
	units_list(file);
	before = count_up_to(file->offsets, file->count, sizeof(uint64_t), offset);
	return before ? units_at(file, file->offsets[before - 1]) : NULL;
}

struct unit *unit_follow(struct unit *unit, struct form_value reference, struct entry *entry)
{
	uint64_t offset = reference.number;

	switch (reference.form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		offset += unit->offset;
		break;
	case DW_FORM_ref_addr:
		unit = unit_around(unit->file, offset);
		break;
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		unit = unit_around(unit->file->shared, offset);
		break;
	default:
		return NULL;
	}
	return unit && read_entry(unit, offset, entry) ? unit : NULL;
}

static uint64_t table_item(struct sections *sections, enum section_id id, uint64_t offset,
                           uint8_t size)
{
	struct cursor cursor = section_peek(sections, id, offset, size);
	uint64_t item = cursor_number(&cursor, size);

	if (cursor.overrun)
		sections_damaged(sections, id);
	return item;
}

static const char *indexed_string(const struct unit *unit, uint64_t index)
{
	struct sections *sections = &unit->file->sections;
	uint8_t size = unit->encoding.offset_size;
	uint64_t base = unit->root.values[AT_STR_OFFSETS_BASE].number;

	/* A .dwo file has only one table, so its base is not stated. It is past the header. */
	if (sections->is_split && unit->encoding.version >= 5)
		base = 2ull * size;
	return section_string(sections, SECTION_STR,
	                      table_item(sections, SECTION_STR_OFFSETS, base + index * size, size));
}

const char *unit_string(const struct unit *unit, struct form_value value)
{
	struct units *shared = unit->file->shared;

	switch (value.form) {
	case DW_FORM_string:
		return (const char *)(uintptr_t)value.number;
	case DW_FORM_strp:
		return section_string(&unit->file->sections, SECTION_STR, value.number);
	case DW_FORM_line_strp:
		return section_string(&unit->file->sections, SECTION_LINE_STR, value.number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return shared ? section_string(&shared->sections, SECTION_STR, value.number) : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return indexed_string(unit, value.number);
	default:
		return NULL;
	}
}

uint64_t unit_address(const struct unit *unit, struct form_value value)
{
	uint8_t size = unit->encoding.address_size;

	if (!value.form || value.form == DW_FORM_addr)
		return value.number;
	unit = unit_in_binary(unit);
	return table_item(&unit->file->sections, SECTION_ADDR,
	                  unit->root.values[AT_ADDR_BASE].number + value.number * size, size);
}
