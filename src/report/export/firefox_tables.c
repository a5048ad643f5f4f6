#include "report/export/firefox_tables.h"

#include "base/memory.h"
#include "report/export/call_tree.h"
#include "report/export/json_columns.h"
#include "report/export/labels.h"

#define NONE UINT32_MAX

enum { CATEGORY_USER = 1, CATEGORY_KERNEL };

/*
 * Each row is a list of numbers, of which the first few are its key. Names are indexes into the
 * interned names, and a module is both a "lib" and a "resource".
 */
enum { SOURCE_PATH, SOURCE_COLUMNS };
enum { SYMBOL_NAME, SYMBOL_MODULE, SYMBOL_COLUMNS };
enum { FUNC_NAME, FUNC_MODULE, FUNC_KEY, FUNC_SOURCE = FUNC_KEY, FUNC_LINE, FUNC_COLUMNS };
enum { FRAME_FUNC, FRAME_SYMBOL, FRAME_DEPTH, FRAME_LINE, FRAME_CATEGORY, FRAME_COLUMNS };

struct rows {
	size_t columns;
	struct buffer cells;
	struct table indexes; /* plus one, by key */
};

/* The row that a frame got, which depends on what it is inlined into. */
struct known_frame {
	uint32_t row; /* plus one */
	uint32_t outer;
};

struct tables {
	struct stacks *stacks;
	struct rows sources;
	struct rows symbols;
	struct rows funcs;
	struct rows frames;
	struct known_frame *known; /* by frame id */
	struct call_tree tree;
};

static size_t row_count(const struct rows *rows)
{
	return table_count(&rows->indexes);
}

static uint32_t *row_at(const struct rows *rows, size_t index)
{
	return (uint32_t *)rows->cells.data + index * rows->columns;
}

static uint32_t obtain_row(struct rows *rows, const uint32_t *cells, size_t key_columns)
{
	uint32_t *index = table_obtain(
		&rows->indexes, bytes_at(cells, key_columns * sizeof(*cells)), sizeof(*index));

	if (!*index) {
		*index = (uint32_t)row_count(rows);
		buffer_add(&rows->cells, bytes_at(cells, rows->columns * sizeof(*cells)));
	}
	return *index - 1;
}

static void free_rows(struct rows *rows)
{
	buffer_free(&rows->cells);
	table_clear(&rows->indexes, NULL);
}

/* `outer` is the row of the frame that it is inlined into, or NONE. */
static uint32_t add_frame(struct tables *tables, const struct frame *frame, uint32_t outer)
{
	uint32_t source =
		frame->file ? obtain_row(&tables->sources, &frame->file->id, SOURCE_COLUMNS) : NONE;
	const uint32_t func[] = { intern_label(tables->stacks, frame)->id,
		                  frame->module ? frame->module->id : NONE, source,
		                  frame->first_line ? frame->first_line : NONE };
	uint32_t row[FRAME_COLUMNS] = {
		[FRAME_FUNC] = obtain_row(&tables->funcs, func, FUNC_KEY),
		[FRAME_SYMBOL] = NONE,
		[FRAME_LINE] = NONE,
		[FRAME_CATEGORY] = frame->in_kernel ? CATEGORY_KERNEL : CATEGORY_USER,
	};

	/* The format has one file for a function, and a line in any other would be misread. */
	if (frame->line && row_at(&tables->funcs, row[FRAME_FUNC])[FUNC_SOURCE] == source)
		row[FRAME_LINE] = frame->line;
	if (outer != NONE) {
		row[FRAME_SYMBOL] = row_at(&tables->frames, outer)[FRAME_SYMBOL];
		row[FRAME_DEPTH] = row_at(&tables->frames, outer)[FRAME_DEPTH] + 1;
	} else if (frame->module && frame->function) {
		row[FRAME_SYMBOL] = obtain_row(&tables->symbols, func, SYMBOL_COLUMNS);
	}
	return obtain_row(&tables->frames, row, FRAME_COLUMNS);
}

static uint32_t frame_row(struct tables *tables, const struct frame *frame, uint32_t caller)
{
	struct known_frame *known = &tables->known[frame->id];
	uint32_t outer =
		frame->inlined && caller != NO_NODE ? tables->tree.nodes[caller].frame : NONE;

	if (!known->row || known->outer != outer)
		*known = (struct known_frame){ add_frame(tables, frame, outer) + 1, outer };
	return known->row - 1;
}

static uint32_t add_stack(struct tables *tables, const struct stack *stack)
{
	uint32_t node = NO_NODE;

	for (size_t i = stack->depth; i--;) {
		uint32_t row = frame_row(tables, stack_frame(tables->stacks, stack, i), node);

		node = call_tree_obtain(&tables->tree, (struct call_node){ node, row });
	}
	return node;
}

/* The id by which Mozilla's tools know a build: its first 16 bytes as a GUID, and an age of 0. */
static void add_breakpad_id(struct packer *packer, const struct build_id *id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };

	for (size_t i = 0; i < COUNT_OF(order); i++)
		buffer_printf(&packer->pending, "%02X",
		              order[i] < id->size ? id->bytes[order[i]] : 0);
	json_add(packer, "0");
}

static void write_libs(const struct stacks *stacks, struct packer *packer)
{
	json_start_column(packer, "libs");
	for (size_t id = 0; id < stacks->module_count; id++) {
		const struct module *module = stacks->modules[id];

		json_separate(packer, id);
		json_add(packer, "{\"arch\":\"\",\"name\":");
		json_add_text(packer, module->short_name->text);
		json_add(packer, ",\"debugName\":");
		json_add_text(packer, module->short_name->text);
		json_add(packer, ",\"path\":");
		json_add_text(packer, module->path->text);
		json_add(packer, ",\"debugPath\":");
		json_add_text(packer, module->path->text);
		json_add(packer, ",\"breakpadId\":\"");
		add_breakpad_id(packer, &module->build_id);
		json_add(packer, "\",\"codeId\":\"");
		text_add_hex_bytes(&packer->pending, build_id_bytes(&module->build_id));
		json_add(packer, "\"}");
	}
	json_add(packer, "]");
}

static void write_column(struct packer *packer, const char *name, const struct rows *rows,
                         size_t column, const char *none)
{
	json_start_column(packer, name);
	for (size_t i = 0, count = row_count(rows); i < count; i++) {
		json_separate(packer, i);
		if (row_at(rows, i)[column] == NONE)
			json_add(packer, none);
		else
			text_add_decimal(&packer->pending, row_at(rows, i)[column]);
	}
	json_add(packer, "]");
}

static void write_resources(const struct stacks *stacks, struct packer *packer)
{
	json_start_table(packer, "resourceTable", stacks->module_count);
	json_start_column(packer, "lib");
	for (size_t id = 0; id < stacks->module_count; id++) {
		json_separate(packer, id);
		text_add_decimal(&packer->pending, id);
	}
	json_add(packer, "]");
	json_start_column(packer, "name");
	for (size_t id = 0; id < stacks->module_count; id++) {
		json_separate(packer, id);
		text_add_decimal(&packer->pending, stacks->modules[id]->short_name->id);
	}
	json_add(packer, "]");
	json_add_constant_column(packer, "host", stacks->module_count, "null");
	json_add_constant_column(packer, "type", stacks->module_count, "1"); /* a library */
	json_add(packer, "}");
}

static void write_sources(const struct rows *sources, struct packer *packer)
{
	size_t count = row_count(sources);

	json_start_table(packer, "sources", count);
	write_column(packer, "filename", sources, SOURCE_PATH, "null");
	json_add_constant_column(packer, "id", count, "null");
	json_add_constant_column(packer, "startLine", count, "1");
	json_add_constant_column(packer, "startColumn", count, "1");
	json_add_constant_column(packer, "sourceMapURL", count, "null");
	json_add_constant_column(packer, "content", count, "null");
	json_add(
		packer,
		"},\"sourceLocationTable\":{\"length\":0,\"source\":[],\"line\":[],\"column\":[]}");
}

/* The viewer marks an inlined frame with the symbol that it is in. */
static void write_symbols(const struct rows *symbols, struct packer *packer)
{
	size_t count = row_count(symbols);

	json_start_table(packer, "nativeSymbols", count);
	write_column(packer, "name", symbols, SYMBOL_NAME, "null");
	write_column(packer, "libIndex", symbols, SYMBOL_MODULE, "null");
	json_add_constant_column(packer, "address", count, "0");
	json_add_constant_column(packer, "functionSize", count, "null");
	json_add(packer, "}");
}

static void write_funcs(const struct rows *funcs, struct packer *packer)
{
	size_t count = row_count(funcs);

	json_start_table(packer, "funcTable", count);
	write_column(packer, "name", funcs, FUNC_NAME, "null");
	write_column(packer, "resource", funcs, FUNC_MODULE, "-1");
	write_column(packer, "source", funcs, FUNC_SOURCE, "null");
	write_column(packer, "lineNumber", funcs, FUNC_LINE, "null");
	json_add_constant_column(packer, "columnNumber", count, "null");
	json_add_constant_column(packer, "originalLocation", count, "null");
	json_add_constant_column(packer, "isJS", count, "false");
	json_add_constant_column(packer, "relevantForJS", count, "false");
	json_add(packer, "}");
}

static void write_frames(const struct rows *frames, struct packer *packer)
{
	size_t count = row_count(frames);

	json_start_table(packer, "frameTable", count);
	write_column(packer, "func", frames, FRAME_FUNC, "null");
	write_column(packer, "nativeSymbol", frames, FRAME_SYMBOL, "null");
	write_column(packer, "inlineDepth", frames, FRAME_DEPTH, "null");
	write_column(packer, "line", frames, FRAME_LINE, "null");
	write_column(packer, "category", frames, FRAME_CATEGORY, "null");
	json_add_constant_column(packer, "subcategory", count, "0");
	json_add_constant_column(packer, "address", count, "-1");
	json_add_constant_column(packer, "column", count, "null");
	json_add_constant_column(packer, "innerWindowID", count, "0");
	json_add_constant_column(packer, "originalLocation", count, "null");
	json_add(packer, "}");
}

static void write_tree(const struct call_tree *tree, struct packer *packer)
{
	json_start_table(packer, "stackTable", tree->count);
	json_start_column(packer, "frame");
	for (size_t i = 0; i < tree->count; i++) {
		json_separate(packer, i);
		text_add_decimal(&packer->pending, tree->nodes[i].frame);
	}
	json_add(packer, "]");
	json_start_column(packer, "prefixOffset");
	for (size_t i = 0; i < tree->count; i++) {
		json_separate(packer, i);
		text_add_decimal(&packer->pending,
		                 tree->nodes[i].parent == NO_NODE ? 0 : i - tree->nodes[i].parent);
	}
	json_add(packer, "]}");
}

static void write_shared(const struct tables *tables, struct packer *packer)
{
	json_add(packer, ",\"shared\":{\"stringArray\":[");
	for (size_t id = 0; id < tables->stacks->name_count; id++) {
		json_separate(packer, id);
		json_add_text(packer, tables->stacks->names[id]->text);
	}
	json_add(packer, "]");
	write_resources(tables->stacks, packer);
	write_sources(&tables->sources, packer);
	write_symbols(&tables->symbols, packer);
	write_funcs(&tables->funcs, packer);
	write_frames(&tables->frames, packer);
	write_tree(&tables->tree, packer);
	json_add(packer, "}");
}

uint32_t *firefox_write_tables(struct stacks *stacks, struct packer *packer)
{
	uint32_t *stack_rows = alloc_zeroed(stacks->count, sizeof(*stack_rows));
	struct tables tables = {
		.stacks = stacks,
		.sources.columns = SOURCE_COLUMNS,
		.symbols.columns = SYMBOL_COLUMNS,
		.funcs.columns = FUNC_COLUMNS,
		.frames.columns = FRAME_COLUMNS,
		.known = alloc_zeroed(stacks->frame_count, sizeof(*tables.known)),
	};

	for (size_t id = 0; id < stacks->count; id++)
		stack_rows[id] = add_stack(&tables, stacks->all[id]);
	write_libs(stacks, packer);
	write_shared(&tables, packer);

	free_rows(&tables.sources);
	free_rows(&tables.symbols);
	free_rows(&tables.funcs);
	free_rows(&tables.frames);
	free(tables.known);
	call_tree_free(&tables.tree);
	return stack_rows;
}
