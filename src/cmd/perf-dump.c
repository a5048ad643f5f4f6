#include "base/memory.h"
#include "base/parse.h"
#include "cmd/stack_options.h"
#include "machine/planner.h"
#include "report/dump/checker.h"
#include "report/dump/record_list.h"
#include "report/dump/row_list.h"
#include "report/dump/summary.h"

static struct columns columns;
static bool csv;
static bool json;
static bool sorted;
static bool summary;
static bool check;

static int add_column(void *context, char *name)
{
	(void)context;
	return column_init(APPEND(columns.all, columns.count), bytes_of_string(name));
}

static int add_columns(char *list)
{
	if (for_each_list_item(list, add_column, NULL))
		return -1;
	return columns.count ? 0 : fail("the list is empty");
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "fields", 'F', "LIST", "print these fields of each sample, with tabs", .handle = add_columns },
	{ "csv", 0, NULL, "with -F: print CSV with a header, for a spreadsheet", .flag = &csv },
	{ "json", 0, NULL, "print JSON Lines", .flag = &json },
	{ "sorted", 0, NULL, "print in time order, as perf script does", .flag = &sorted },
	{ "summary", 0, NULL, "say what the recording is, on one screen", .flag = &summary },
	{ "check", 0, NULL, "print nothing; fail if perf would misread it", .flag = &check },
	NO_INLINE_OPTION,
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	if (summary + check + (csv || json || sorted || columns.count) > 1)
		return fail("--summary and --check go with no other way of printing");
	if (csv && json)
		return fail("choose one of --csv and --json");
	if (csv && !columns.count)
		return fail("--csv needs -F to name the columns, as in -F time,comm,sym");
	if (check && run->reader.salvage)
		return fail("--check reports what --salvage would skip; choose one");
	run->reader.strict = check;
	return 0;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	enum notation table = csv ? NOTATION_CSV : NOTATION_TABS;

	(void)preamble;
	if (check)
		*chain = checker_new(run->input.recordings->source.name);
	else if (summary)
		*chain = summary_new(run->symbols, &run->output);
	else if (columns.count)
		*chain = planner_new(row_list_new(&columns, json ? NOTATION_JSON : table, sorted,
		                                  run->symbols, &run->output));
	else
		*chain = planner_new(record_list_new(json ? NOTATION_JSON : NOTATION_TEXT, sorted,
		                                     &run->output));
	return 0;
}

static void clean_up(void)
{
	for (size_t i = 0; i < columns.count; i++)
		column_free(&columns.all[i]);
	free(columns.all);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-dump",
		.purpose = "Print a perf recording as text, CSV or JSON, sum it up, or check it.",
		.example = "perf-dump -F time,comm,sym perf.data",
		.options = options,
		.prints_text = true,
		.reads_symbols = true,
		.check_options = check_options,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
