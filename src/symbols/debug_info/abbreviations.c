#include "symbols/debug_info/abbreviations.h"

#include "base/memory.h"

enum { CODE_MAX = 1 << 20, FORMS_MAX = 100 };

static enum attribute attribute_named(uint64_t name)
{
	switch (name) {
	case DW_AT_name:
		return AT_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return AT_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return AT_ORIGIN;
	case DW_AT_low_pc:
		return AT_LOW_PC;
	case DW_AT_high_pc:
		return AT_HIGH_PC;
	case DW_AT_ranges:
		return AT_RANGES;
	case DW_AT_call_file:
		return AT_CALL_FILE;
	case DW_AT_call_line:
		return AT_CALL_LINE;
	case DW_AT_decl_line:
		return AT_DECL_LINE;
	case DW_AT_stmt_list:
		return AT_STMT_LIST;
	case DW_AT_comp_dir:
		return AT_COMP_DIR;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return AT_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return AT_DWO_ID;
	case DW_AT_str_offsets_base:
		return AT_STR_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return AT_ADDR_BASE;
	case DW_AT_rnglists_base:
	case DW_AT_GNU_ranges_base:
		return AT_RANGES_BASE;
	default:
		return AT_OTHER;
	}
}

static bool read_forms(struct abbreviations *table, struct abbreviation *abbreviation)
{
	for (; abbreviation->form_count < FORMS_MAX; abbreviation->form_count++) {
		uint64_t name = cursor_uleb(&table->unread);
		uint32_t form = (uint32_t)cursor_uleb(&table->unread);
		struct attribute_form *added;

		if (!name && !form)
			return !table->unread.overrun;
		added = APPEND(table->forms, table->form_count);
		added->form = form;
		added->size = form_size(form, table->encoding);
		added->attribute = (uint8_t)attribute_named(name);
		if (form == DW_FORM_implicit_const)
			added->constant = cursor_leb128(&table->unread, true);
		abbreviation->size = (uint16_t)(abbreviation->size + added->size);
		abbreviation->size_varies |= added->size == FORM_SIZE_VARIES;
		abbreviation->has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
	}
	return false;
}

/* Gives its code, or 0 at the end of the table. */
static uint64_t read_next(struct abbreviations *table)
{
	struct abbreviation abbreviation = { .first_form = (uint32_t)table->form_count };
	uint64_t code = cursor_uleb(&table->unread);

	if (!code || code > CODE_MAX)
		return 0;
	abbreviation.tag = (uint32_t)cursor_uleb(&table->unread);
	abbreviation.has_children = cursor_u8(&table->unread);
	if (!read_forms(table, &abbreviation) ||
	    !sections_spend(table->sections,
	                    1 + abbreviation.form_count + code - MIN(code, table->code_count)))
		return 0;
	while (table->code_count <= code)
		(void)APPEND(table->by_code, table->code_count);
	table->by_code[code] = abbreviation;
	return code;
}

const struct abbreviation *abbreviations_read_up_to(struct abbreviations *table, uint64_t code)
{
	for (uint64_t read; (read = read_next(table));)
		if (read == code)
			return &table->by_code[code];
	table->unread.rest.size = 0;
	sections_damaged(table->sections, SECTION_ABBREV);
	return NULL;
}

void abbreviations_free(struct abbreviations *table)
{
	free(table->by_code);
	free(table->forms);
}
