/* An abbreviation says which attributes an entry has, and in which forms. */
#pragma once

#include "symbols/debug_info/forms.h"
#include "symbols/debug_info/sections.h"

/* The attributes that we read. */
enum attribute {
	AT_OTHER,
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_ORIGIN, /* the entry that has the rest of this one's attributes */
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_DECL_LINE,
	AT_STMT_LIST,
	AT_COMP_DIR,
	AT_DWO_NAME,
	AT_DWO_ID,
	AT_STR_OFFSETS_BASE,
	AT_ADDR_BASE,
	AT_RANGES_BASE,
	AT_COUNT
};

struct attribute_form {
	uint64_t constant; /* for DW_FORM_implicit_const */
	uint32_t form;
	uint8_t size;
	uint8_t attribute;
};

struct abbreviation {
	uint32_t tag; /* 0 if no abbreviation has this code */
	uint32_t first_form;
	uint16_t size; /* of all its attributes together, unless `size_varies` */
	uint8_t form_count;
	bool size_varies;
	bool has_children;
	bool has_code;
};

/* Parsed only as far as is needed, since most units are opened just for their first entry. */
struct abbreviations {
	struct sections *sections;
	struct cursor unread;
	struct encoding encoding;
	struct abbreviation *by_code;
	size_t code_count;
	struct attribute_form *forms;
	size_t form_count;
};

const struct abbreviation *abbreviations_read_up_to(struct abbreviations *table, uint64_t code);
void abbreviations_free(struct abbreviations *table);

/* NULL if there is none. Valid until the next call. */
static inline const struct abbreviation *abbreviations_find(struct abbreviations *table,
                                                            uint64_t code)
{
	return code < table->code_count && table->by_code[code].tag
	               ? &table->by_code[code]
	               : abbreviations_read_up_to(table, code);
}
