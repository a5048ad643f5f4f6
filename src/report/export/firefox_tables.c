#include "report/export/firefox_tables.h"

#include "base/id_table.h"
#include "base/memory.h"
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
enum { NODE_PARENT, NODE_FRAME, NODE_COLUMNS }; /* of the stack table, which is a tree */

struct rows {
	size_t columns;
	struct buffer cells;
	struct id_table keys;
};

/* What is the same for a frame wherever it stands. */
struct known_frame {
	bool is_known;
	uint32_t cells[FRAME_COLUMNS];
	uint32_t row; /* unless it is inlined */
};

struct tables {
	struct stacks *stacks;
	struct rows sources;
	struct rows symbols;
	struct rows funcs;
	struct rows frames;
	struct rows nodes;
	struct known_frame *known; /* by frame id */

	/* The stack that was added last, and its nodes from the outermost. The next often starts
	 * alike. */
	const struct stack *previous;
	struct buffer path;
};

static size_t row_count(const struct rows *rows)
{
	return rows->keys.count;
}

static uint32_t *row_at(const struct rows *rows, size_t index)
{
	return (uint32_t *)rows->cells.data + index * rows->columns;
}

static uint32_t obtain_row(struct rows *rows, const uint32_t *cells, size_t key_columns)
{
	size_t count = row_count(rows);
	uint32_t index =
		id_table_obtain(&rows->keys, bytes_at(cells, key_columns * sizeof(*cells)));

	if (index == count)
		buffer_add(&rows->cells, bytes_at(cells, rows->columns * sizeof(*cells)));
	return index;
}

static void free_rows(struct rows *rows)
{
	buffer_free(&rows->cells);
	id_table_free(&rows->keys);
}

static void learn_frame(struct tables *tables, const struct frame *frame, struct known_frame *known)
{
	uint32_t source =
		frame->file ? obtain_row(&tables->sources, &frame->file->id, SOURCE_COLUMNS) : NONE;
	const uint32_t func[] = { intern_label(tables->stacks, frame)->id,
		                  frame->module ? frame->module->id : NONE, source,
		                  frame->first_line ? frame->first_line : NONE };
	uint32_t *cells = known->cells;

	known->is_known = true;
	cells[FRAME_FUNC] = obtain_row(&tables->funcs, func, FUNC_KEY);
	cells[FRAME_CATEGORY] = frame->in_kernel ? CATEGORY_KERNEL : CATEGORY_USER;
	/* The format has one file for a function, and a line in any other would be misread. */
	cells[FRAME_LINE] =
		frame->line && row_at(&tables->funcs, cells[FRAME_FUNC])[FUNC_SOURCE] == source
			? frame->line
			: NONE;
	if (frame->inlined)
		return;
	cells[FRAME_SYMBOL] = frame->module && frame->function
	                              ? obtain_row(&tables->symbols, func, SYMBOL_COLUMNS)
	                              : NONE;
	known->row = obtain_row(&tables->frames, cells, FRAME_COLUMNS);
}

/* `caller` is a node. An inlined frame always has one. */
static uint32_t frame_row(struct tables *tables, const struct frame *frame, uint32_t caller)
{
	struct known_frame *known = &tables->known[frame->id];
	const uint32_t *outer;

	if (!known->is_known)
		learn_frame(tables, frame, known);
	if (!frame->inlined)
		return known->row;
	outer = row_at(&tables->frames, row_at(&tables->nodes, caller)[NODE_FRAME]);
	known->cells[FRAME_SYMBOL] = outer[FRAME_SYMBOL];
	known->cells[FRAME_DEPTH] = outer[FRAME_DEPTH] + 1;
	return obtain_row(&tables->frames, known->cells, FRAME_COLUMNS);
}

static size_t shared_depth(const struct stack *a, const struct stack *b)
{
	size_t depth = 0;

	while (depth < a->depth && depth < b->depth &&
	       a->frames[a->depth - 1 - depth] == b->frames[b->depth - 1 - depth])
		depth++;
	return depth;
}

static uint32_t add_stack(struct tables *tables, const struct stack *stack)
{
	size_t shared = tables->previous ? shared_depth(tables->previous, stack) : 0;
	uint32_t *path = (uint32_t *)buffer_room(&tables->path, stack->depth * sizeof(*path));
	uint32_t node = shared ? path[shared - 1] : NONE;

	tables->previous = stack;
	for (size_t i = stack->depth - shared; i--;) {
		const uint32_t cells[] = {
			node, frame_row(tables, stack_frame(tables->stacks, stack, i), node)
		};

		node = obtain_row(&tables->nodes, cells, NODE_COLUMNS);
		path[stack->depth - 1 - i] = node;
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

static void write_nodes(const struct rows *nodes, struct packer *packer)
{
	json_start_table(packer, "stackTable", row_count(nodes));
	write_column(packer, "frame", nodes, NODE_FRAME, "null");
	json_start_column(packer, "prefixOffset");
	for (size_t i = 0; i < row_count(nodes); i++) {
		uint32_t parent = row_at(nodes, i)[NODE_PARENT];

		json_separate(packer, i);
		text_add_decimal(&packer->pending, parent == NONE ? 0 : i - parent);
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
	write_nodes(&tables->nodes, packer);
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
		.nodes.columns = NODE_COLUMNS,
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
	free_rows(&tables.nodes);
	free(tables.known);
	buffer_free(&tables.path);
	return stack_rows;
}
