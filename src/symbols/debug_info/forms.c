#include "symbols/debug_info/forms.h"

uint8_t form_size(uint32_t form, struct encoding encoding)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return encoding.address_size;
	case DW_FORM_ref_addr:
		return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return encoding.offset_size;
	default:
		return FORM_SIZE_VARIES;
	}
}

static uint64_t read_varying(struct cursor *cursor, uint32_t form)
{
	switch (form) {
	case DW_FORM_string:
		return (uintptr_t)cursor_c_string(cursor);
	case DW_FORM_sdata:
		return cursor_leb128(cursor, true);
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return cursor_uleb(cursor);
	case DW_FORM_exprloc:
	case DW_FORM_block:
		return cursor_take(cursor, cursor_uleb(cursor)).size;
	case DW_FORM_block1:
		return cursor_take(cursor, cursor_u8(cursor)).size;
	case DW_FORM_block2:
		return cursor_take(cursor, cursor_number(cursor, 2)).size;
	case DW_FORM_block4:
		return cursor_take(cursor, cursor_u32(cursor)).size;
	default:
		return cursor_take(cursor, UINT64_MAX).size;
	}
}

struct form_value form_read(struct cursor *cursor, uint32_t form, struct encoding encoding)
{
	struct form_value value = { form == DW_FORM_indirect ? (uint32_t)cursor_uleb(cursor) : form,
		                    0 };
	uint8_t size = form_size(value.form, encoding);

	if (size == FORM_SIZE_VARIES)
		value.number = read_varying(cursor, value.form);
	else if (size && size <= sizeof(value.number))
		value.number = cursor_number(cursor, size);
	else
		cursor_take(cursor, size);
	return value;
}

struct cursor cursor_take_unit(struct cursor *section, struct encoding *encoding)
{
	uint64_t length = cursor_u32(section);
	struct cursor unit = { .big_endian = section->big_endian };

	encoding->offset_size = length == UINT32_MAX ? 8 : 4;
	unit.rest = cursor_take(section, length == UINT32_MAX ? cursor_u64(section) : length);
	unit.overrun = section->overrun;
	return unit;
}
