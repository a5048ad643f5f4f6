#include "symbols/debug_info/lines.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <limits.h>

struct source_path {
	const char *name;
	uint64_t directory;
	char *full; /* once it is asked for */
};

/* The table is a program. Each row that it emits holds until the address of the next. */
struct program {
	struct cursor cursor;
	struct encoding encoding;
	uint8_t instruction_size;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	struct bytes operand_counts;
};

struct row {
	uint64_t address;
	uint32_t file;
	uint32_t line;
};

/* Up to DWARF 4, both lists end at an empty name, and their first items are implied. */
static void read_plain_paths(struct lines *lines, struct cursor *header)
{
	const char *name;

	(void)APPEND(lines->directories, lines->directory_count);
	while (*(name = cursor_c_string(header)))
		APPEND(lines->directories, lines->directory_count)->name = name;
	(void)APPEND(lines->files, lines->file_count);
	while (*(name = cursor_c_string(header))) {
		*APPEND(lines->files, lines->file_count) =
			(struct source_path){ .name = name, .directory = cursor_uleb(header) };
		cursor_uleb(header); /* its time */
		cursor_uleb(header); /* its size */
	}
}

/* Since DWARF 5, a list starts with the meaning and the form of each of its columns. */
static void read_described_paths(const struct unit *unit, struct cursor *header,
                                 struct encoding encoding, struct source_path **paths,
                                 size_t *count)
{
	uint8_t column_count = cursor_u8(header);
	struct cursor first_column = *header;

	for (unsigned i = 0; i < 2u * column_count; i++)
		cursor_uleb(header);
	for (uint64_t left = cursor_uleb(header);
	     left && !header->overrun && sections_spend(&unit->file->sections, 4u + column_count);
	     left--) {
		struct source_path *path = APPEND(*paths, *count);
		struct cursor columns = first_column;

		for (unsigned i = 0; i < column_count; i++) {
			uint64_t meaning = cursor_uleb(&columns);
			struct form_value value =
				form_read(header, (uint32_t)cursor_uleb(&columns), encoding);

			if (meaning == DW_LNCT_path)
				path->name = unit_string(unit, value);
			else if (meaning == DW_LNCT_directory_index)
				path->directory = value.number;
		}
	}
}

static bool read_header(struct lines *lines, struct program *program)
{
	struct cursor *table = &program->cursor;
	uint64_t version = cursor_number(table, 2);
	struct cursor header = *table;

	program->encoding.version = (uint8_t)version;
	cursor_take(table, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	header.rest = cursor_take(table, cursor_number(table, program->encoding.offset_size));
	program->instruction_size = cursor_u8(&header);
	cursor_take(&header, version >= 4 ? 2 : 1); /* operations per instruction; is_stmt */
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_take(&header, program->opcode_base - 1ull);
	if (version < 2 || version > 5 || !program->line_range)
		return false;
	if (version < 5) {
		read_plain_paths(lines, &header);
	} else {
		read_described_paths(lines->unit, &header, program->encoding, &lines->directories,
		                     &lines->directory_count);
		read_described_paths(lines->unit, &header, program->encoding, &lines->files,
		                     &lines->file_count);
	}
	return !header.overrun;
}

enum step { STEP_CHANGED, STEP_ROW, STEP_END_OF_SEQUENCE };

static enum step run_extended(struct program *program, struct row *row)
{
	struct cursor operands = program->cursor;
	uint8_t opcode;

	operands.rest = cursor_take(&program->cursor, cursor_uleb(&program->cursor));
	opcode = cursor_u8(&operands);
	if (opcode == DW_LNE_set_address)
		row->address = cursor_number(&operands, program->encoding.address_size);
	return opcode == DW_LNE_end_sequence ? STEP_END_OF_SEQUENCE : STEP_CHANGED;
}

static enum step run_one(struct program *program, struct row *row)
{
	struct cursor *cursor = &program->cursor;
	unsigned opcode = cursor_u8(cursor);
	uint64_t step = program->instruction_size;

	if (opcode >= program->opcode_base) {
		opcode -= program->opcode_base;
		row->address += opcode / program->line_range * step;
		row->line += (uint32_t)program->line_base + opcode % program->line_range;
		return STEP_ROW;
	}
	switch (opcode) {
	case 0:
		return run_extended(program, row);
	case DW_LNS_copy:
		return STEP_ROW;
	case DW_LNS_advance_pc:
		row->address += cursor_uleb(cursor) * step;
		break;
	case DW_LNS_const_add_pc:
		row->address += (255u - program->opcode_base) / program->line_range * step;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor_number(cursor, 2);
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)cursor_leb128(cursor, true);
		break;
	case DW_LNS_set_file:
		row->file = (uint32_t)cursor_uleb(cursor);
		break;
	default:
		for (unsigned i = 0; i < program->operand_counts.data[opcode - 1]; i++)
			cursor_uleb(cursor);
	}
	return STEP_CHANGED;
}

/* The rows of one run of addresses. */
static void run_sequence(struct lines *lines, struct program *program)
{
	uint64_t first_code = lines->unit->file->sections.state->first_code;
	struct row row = { .file = 1, .line = 1 };
	struct row open = { 0 };
	bool started = false;
	bool discarded = false;

	for (enum step step = STEP_CHANGED;
	     step != STEP_END_OF_SEQUENCE && program->cursor.rest.size;) {
		step = run_one(program, &row);
		if (step == STEP_CHANGED ||
		    (step == STEP_ROW && started && row.file == open.file && row.line == open.line))
			continue;
		discarded |= row.address < first_code;
		if (started && !discarded)
			range_map_add(&lines->by_address, open.address, row.address,
			              (uint64_t)open.file << 32 | open.line);
		open = row;
		started = true;
	}
}

void lines_read(struct lines *lines, const struct unit *unit)
{
	struct sections *sections = &unit->file->sections;
	struct form_value where = unit->root.values[AT_STMT_LIST];
	struct program program = { .encoding = unit->encoding };
	struct cursor section;

	lines->unit = unit;
	if (!where.form)
		return;
	section = section_peek(sections, SECTION_LINE, where.number, UNIT_LENGTH_MAX);
	program.cursor = cursor_take_unit(&section, &program.encoding);
	if (!sections_spend(sections, program.cursor.rest.size))
		return;
	section_peek(sections, SECTION_LINE, where.number,
	             UNIT_LENGTH_MAX + program.cursor.rest.size);
	if (!read_header(lines, &program))
		cursor_take(&program.cursor, UINT64_MAX);
	while (program.cursor.rest.size)
		run_sequence(lines, &program);
	if (program.cursor.overrun)
		sections_damaged(sections, SECTION_LINE);
	range_map_settle(&lines->by_address);
}

static void add_to_path(struct buffer *path, const char *part)
{
	if (!part || !*part)
		return;
	if (*part == '/')
		path->size = 0;
	else if (path->size && path->data[path->size - 1] != '/')
		buffer_add_char(path, '/');
	buffer_add(path, bytes_at(part, strnlen(part, PATH_MAX)));
}

const char *lines_file(struct lines *lines, uint64_t number)
{
	struct source_path *file = number < lines->file_count ? &lines->files[number] : NULL;
	const struct unit *unit = lines->unit;
	struct buffer path = { 0 };

	if (!file || !file->name || file->full)
		return file ? file->full : NULL;
	/* Directory 0 is where the compiler ran, and the others are relative to it. */
	add_to_path(&path, lines->directory_count && lines->directories[0].name
	                           ? lines->directories[0].name
	                           : unit_string(unit, unit->root.values[AT_COMP_DIR]));
	if (file->directory && file->directory < lines->directory_count)
		add_to_path(&path, lines->directories[file->directory].name);
	add_to_path(&path, file->name);
	file->full = buffer_string(&path);
	return file->full;
}

bool lines_find(struct lines *lines, uint64_t address, const char **file, uint32_t *line)
{
	uint64_t place;

	if (!range_map_find(&lines->by_address, address, &place))
		return false;
	*file = lines_file(lines, place >> 32);
	*line = (uint32_t)place;
	return true;
}

void lines_free(struct lines *lines)
{
	for (size_t i = 0; i < lines->file_count; i++)
		free(lines->files[i].full);
	free(lines->files);
	free(lines->directories);
	range_map_free(&lines->by_address);
}
