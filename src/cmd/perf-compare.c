#include "base/memory.h"
#include "base/parse.h"
#include "cmd/conclusion.h"
#include "cmd/console.h"
#include "cmd/stack_options.h"
#include "report/compare/causes.h"
#include "report/compare/folded_report.h"
#include "report/compare/json_report.h"
#include "report/compare/run_reader.h"
#include "report/compare/table_report.h"

#include <ctype.h>
#include <sys/stat.h>

enum { STATUS_SLOWER = 3 };

static struct recording_options recording;
static struct gate_options limits = { .unnamed_max = UNNAMED_MAX_DEFAULT };
static size_t runs[SIDES];
static bool has_new_side;
static int64_t rows_max = 20;
static bool json;
static bool markdown;
static bool folded;

static enum gate_result result;
static struct buffer complaint;

static int start_new_side(char *nothing)
{
	(void)nothing;
	if (has_new_side)
		return fail("there are only two sides");
	has_new_side = true;
	runs[SIDE_BASE] = shared.input_count;
	return 0;
}

static int set_event(char *pattern)
{
	if (recording.event)
		return fail("events are never added together; choose one");
	recording.event = pattern;
	return 0;
}

/* The sign is needed, since 0.1 could mean a tenth or a thousandth. */
static int parse_percentage(char *text, double *fraction)
{
	char *end;

	text = trim(text);
	*fraction = strtod(text, &end) / 100;
	if ((!isdigit((unsigned char)*text) && *text != '.') || strcmp(trim(end), "%") != 0 ||
	    *fraction > 1e6)
		return fail("'%s' is not a percentage such as 10%%", text);
	return 0;
}

static int set_threshold(char *text)
{
	if (parse_percentage(text, &limits.threshold))
		return -1;
	return limits.threshold > 0
	               ? 0
	               : fail("no number of runs can rule out every slowdown; give more than 0%%");
}

static int set_unnamed_max(char *text)
{
	return parse_percentage(text, &limits.unnamed_max);
}

static int set_rows_max(char *text)
{
	return parse_integer(text, 0, INT32_MAX, &rows_max);
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "to", 0, NULL, "the runs after this are the new ones", .handle = start_new_side },
	{ "fail-above", 0, "PERCENT", "give status 3 if anything is that much slower", .handle = set_threshold },
	{ "max-unnamed", 0, "PERCENT", "let that much of a run lack symbols (default 20%)", .handle = set_unnamed_max },
	{ "event", 'e', "EVENT", "compare this event: a name, glob or #INDEX", .handle = set_event },
	{ "top", 0, "N", "show N functions (default 20)", .handle = set_rows_max },
	{ "json", 0, NULL, "print JSON, with every function that was tested", .flag = &json },
	{ "markdown", 0, NULL, "print Markdown, as for a pull request", .flag = &markdown },
	{ "folded", 0, NULL, "print the input of a differential flame graph", .flag = &folded },
	STACK_OPTIONS,
	{ 0 },
};
/* clang-format on */

/* A run that is named twice would make its side look steadier than it is. */
static int check_distinct(char *const *paths, size_t count)
{
	struct table files = { 0 };
	struct stat file;
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		if (stat(paths[i], &file) || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
			continue;
		const uint64_t key[] = { file.st_dev, file.st_ino };

		if ((*(int *)table_obtain(&files, BYTES_OF(key), sizeof(int)))++)
			status = fail("%s is named twice; each operand is one run", paths[i]);
	}
	table_clear(&files, NULL);
	return status;
}

static int check_options(struct run *run)
{
	runs[SIDE_NEW] = shared.input_count - runs[SIDE_BASE];
	if (!runs[SIDE_BASE] || !runs[SIDE_NEW])
		return fail("name the base runs, then --to, then the new runs");
	if (json + markdown + folded > 1)
		return fail("choose one of --json, --markdown and --folded");
	recording.symbols = run->symbols;
	recording.stacks = stack_options;
	/* On both sides, it would hide a part of any change. */
	if (limits.threshold > 0)
		return check_distinct(shared.inputs, shared.input_count);
	if (check_distinct(shared.inputs, runs[SIDE_BASE]))
		return -1;
	return check_distinct(shared.inputs + runs[SIDE_BASE], runs[SIDE_NEW]);
}

/* Folded stacks have no place for what the other reports say of their evidence. */
static void say_evidence(const struct changes *changes, const struct gate *gate)
{
	struct buffer text = { 0 };

	for (const struct flaw *lost = changes->costs->lost; lost < changes->costs->lost + SIDES;
	     lost++)
		if (lost->run)
			note("%s lost %.3g%% of its samples", lost->run, 100 * lost->share);
	add_limits(&text, changes);
	if (gate->result)
		console_say(buffer_string(&text));
	buffer_free(&text);
}

static int report(const struct costs *costs, struct output *output)
{
	struct changes changes;
	struct gate gate;
	int status = 0;

	changes_test(&changes, costs);
	find_causes(&changes);
	gate = gate_decide(&changes, limits);
	if (folded)
		say_evidence(&changes, &gate);
	if (folded)
		status = write_folded_report(output, costs);
	else if (json)
		add_json_report(&output->pending, &changes, &gate);
	else
		(markdown ? add_markdown_report : add_text_report)(&output->pending, &changes,
		                                                   &gate, (size_t)rows_max);
	result = gate.result;
	if (result == GATE_SLOWER || result == GATE_UNDECIDED)
		buffer_printf(&complaint, "%s%s%s", gate.subject ? gate.subject : "",
		              gate.subject ? " " : "", gate.reason);
	free(gate.reason);
	changes_free(&changes);
	return status;
}

static int compare(struct run *run)
{
	struct tally *tallies = alloc_zeroed(run->input.count, sizeof(*tallies));
	struct costs costs = { 0 };
	int status = -1;

	if (!read_runs(&run->input, recording, tallies) && !costs_match(&costs, tallies, runs))
		status = report(&costs, &run->output);
	costs_free(&costs);
	for (size_t i = 0; i < run->input.count; i++)
		tally_free(&tallies[i]);
	free(tallies);
	return status;
}

static int give_status(struct run *run, enum ending ending)
{
	(void)run;
	if (ending != ENDING_WELL)
		return STATUS_FAILED;
	if (!complaint.size)
		return 0;
	console_say(buffer_string(&complaint));
	return result == GATE_SLOWER ? STATUS_SLOWER : STATUS_FAILED;
}

static void clean_up(void)
{
	buffer_free(&complaint);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-compare",
		.purpose = "Tell what became slower, and whether that is noise. Each operand is "
			   "one run:\n"
			   "a perf recording, or folded stacks.",
		.operands = "BASE... --to NEW...",
		.example = "perf-compare base-*.data --to new-*.data",
		.options = options,
		.prints_text = true,
		.reads_symbols = true,
		.check_options = check_options,
		.read_inputs = compare,
		.conclude = give_status,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
