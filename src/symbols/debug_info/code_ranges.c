#include "symbols/debug_info/code_ranges.h"

enum { WORK_PER_RANGE = 4 };

struct collector {
	const struct unit *unit;
	struct range_map *map;
	uint64_t value;
	uint64_t base;
	bool base_discarded;
};

static uint64_t highest_address(const struct unit *unit)
{
	return unit->encoding.address_size == 4 ? UINT32_MAX : UINT64_MAX;
}

static bool is_discarded(const struct collector *collector, uint64_t address)
{
	return address < collector->unit->file->sections.state->first_code ||
	       address >= highest_address(collector->unit) - 1;
}

static void add(struct collector *collector, uint64_t start, uint64_t end)
{
	if (!is_discarded(collector, start))
		range_map_add(collector->map, start, end, collector->value);
}

static void add_from_base(struct collector *collector, uint64_t start, uint64_t end)
{
	if (!collector->base_discarded)
		add(collector, collector->base + start, collector->base + end);
}

/* A base of 0 is either a discarded function, or the way back to plain addresses. */
static void set_base(struct collector *collector, uint64_t base, bool zero_is_plain)
{
	collector->base = base;
	collector->base_discarded = is_discarded(collector, base) && (base || !zero_is_plain);
}

/* Up to DWARF 4: pairs of addresses. */
static void add_pairs(struct collector *collector, uint64_t offset)
{
	const struct unit *in_binary = unit_in_binary(collector->unit);
	struct sections *sections = &in_binary->file->sections;
	uint8_t size = in_binary->encoding.address_size;
	uint64_t start;
	uint64_t end;
	struct cursor list;

	if (in_binary != collector->unit)
		offset += in_binary->root.values[AT_RANGES_BASE].number;
	list = section_cursor(sections, SECTION_RANGES, offset);
	do {
		start = cursor_number(&list, size);
		end = cursor_number(&list, size);
		if (start == highest_address(in_binary))
			set_base(collector, end, true);
		else
			add_from_base(collector, start, end);
	} while ((start || end) && sections_spend(sections, WORK_PER_RANGE));
	if (list.overrun)
		sections_damaged(sections, SECTION_RANGES);
}

static uint64_t take_address(const struct unit *unit, struct cursor *list, bool indexed)
{
	return unit_address(
		unit, form_read(list, indexed ? DW_FORM_addrx : DW_FORM_addr, unit->encoding));
}

/* False at the end of the list. */
static bool add_list_item(struct collector *collector, struct cursor *list)
{
	const struct unit *unit = collector->unit;
	uint8_t kind = cursor_u8(list);
	uint64_t start;

	switch (kind) {
	case DW_RLE_end_of_list:
		return false;
	case DW_RLE_base_address:
	case DW_RLE_base_addressx:
		set_base(collector, take_address(unit, list, kind == DW_RLE_base_addressx), false);
		return true;
	case DW_RLE_offset_pair:
		start = cursor_uleb(list);
		add_from_base(collector, start, cursor_uleb(list));
		return true;
	case DW_RLE_start_end:
	case DW_RLE_startx_endx:
		start = take_address(unit, list, kind == DW_RLE_startx_endx);
		add(collector, start, take_address(unit, list, kind == DW_RLE_startx_endx));
		return true;
	case DW_RLE_start_length:
	case DW_RLE_startx_length:
		start = take_address(unit, list, kind == DW_RLE_startx_length);
		add(collector, start, start + cursor_uleb(list));
		return true;
	default:
		list->overrun = true;
		return false;
	}
}

static void add_list(struct collector *collector, struct form_value where)
{
	const struct unit *unit = collector->unit;
	struct sections *sections = &unit->file->sections;
	uint8_t size = unit->encoding.offset_size;
	struct cursor list;

	if (where.form == DW_FORM_rnglistx) {
		/* A .dwo file has only one table, so its base is just past the header. */
		uint64_t base = sections->is_split ? 2ull * size + 4
		                                   : unit->root.values[AT_RANGES_BASE].number;

		list = section_cursor(sections, SECTION_RNGLISTS, base + where.number * size);
		where.number = base + cursor_number(&list, size);
	}
	list = section_cursor(sections, SECTION_RNGLISTS, where.number);
	while (sections_spend(sections, WORK_PER_RANGE) && add_list_item(collector, &list))
		;
	if (list.overrun)
		sections_damaged(sections, SECTION_RNGLISTS);
}

static bool is_length(uint32_t form)
{
	return form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
	       form == DW_FORM_data8 || form == DW_FORM_udata || form == DW_FORM_sdata ||
	       form == DW_FORM_implicit_const;
}

void code_ranges_add(const struct unit *unit, const struct entry *entry, struct range_map *map,
                     uint64_t value)
{
	struct collector collector = { .unit = unit, .map = map, .value = value };
	const struct unit *in_binary = unit_in_binary(unit);
	struct form_value high = entry->values[AT_HIGH_PC];
	struct form_value list = entry->values[AT_RANGES];

	if (high.form) {
		uint64_t low = unit_address(unit, entry->values[AT_LOW_PC]);

		add(&collector, low,
		    is_length(high.form) ? low + high.number : unit_address(unit, high));
	} else if (list.form) {
		set_base(&collector, unit_address(in_binary, in_binary->root.values[AT_LOW_PC]),
		         true);
		if (unit->encoding.version >= 5)
			add_list(&collector, list);
		else
			add_pairs(&collector, list.number);
	}
}
