#include "cmd/tool.h"

#include "base/memory.h"
#include "cmd/console.h"
#include "cmd/options.h"
#include "cmd/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };

/* Heads the chain, and builds the rest when the preamble says what it must be. */
struct builder {
	struct stage stage;
	const struct tool *tool;
};

static struct run run;
static struct output *output = &run.output;

static int build_tool(struct stage *stage, const struct preamble *before)
{
	const struct tool *tool = ((struct builder *)stage)->tool;

	if (!before && !tool->prints_text)
		stage->next = sink_stages(&run.sink);
	if (!before && tool->build && tool->build(&run, stage->in, &stage->next))
		return -1;
	return stage_describe(stage->next, stage->in);
}

static int complain(int status)
{
	if (!output->reader_left)
		console_say(error_message());
	return status;
}

static int complain_of_usage(const struct tool *tool)
{
	console_say(error_message());
	console_show_culprit();
	fprintf(stderr, "Try '%s --help'.\n", tool->name);
	return STATUS_USAGE;
}

static bool output_replaces_input(void)
{
	struct stat target;

	return output->target && !stat(output->target, &target) &&
	       input_reads_file(&run.input, &target);
}

static int check_ends(const struct tool *tool)
{
	struct stat status;

	for (size_t i = 0; i < run.input.count; i++)
		if (isatty(run.input.recordings[i].source.fd))
			return fail("the input is a terminal; name a recording, or pipe one in");
	if (!tool->prints_text && isatty(output->fd))
		return fail("will not write a recording to a terminal; use a pipe, > or -o");
	if (!fstat(output->fd, &status) && input_reads_file(&run.input, &status))
		return fail("the output is the input itself; -o FILE can replace it safely");
	if (tool->prints_text && output_replaces_input())
		return fail("%s is the input, and would be replaced by text", output->name);
	return 0;
}

static bool report_damage(void)
{
	bool damaged = false;

	for (size_t i = 0; i < run.input.count; i++) {
		if (input_damage(&run.input, i)) {
			console_say(input_damage(&run.input, i));
			damaged = true;
		}
	}
	return damaged;
}

static int conclude(const struct stage *first, int status)
{
	bool damaged = !output->reader_left && report_damage();

	if (status) {
		complain(0);
		if (!output->temporary)
			output_flush(output);
		return STATUS_FAILED;
	}
	if (damaged && output_replaces_input()) {
		error_set("%s is left as it was", output->name);
		return complain(STATUS_FAILED);
	}
	if (first->in && output_commit(output))
		return complain(STATUS_FAILED);
	return damaged ? STATUS_FAILED : 0;
}

/* Each input may take two descriptors. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static int run_tool(const struct tool *tool)
{
	static const struct stage_ops ops = { .describe = build_tool };
	struct builder *builder;
	int status;

	allow_many_files();
	output = tool->prints_text ? &run.output : &run.sink.output;
	run.input.merger = tool->merger;
	if (input_open(&run.input, shared.inputs, shared.input_count, run.reader) ||
	    (tool->prints_text ? output_open(output, shared.output)
	                       : sink_open(&run.sink, shared.output, shared.sink)))
		return complain(STATUS_FAILED);
	output->echoed = run.input.count == 1 ? &run.input.recordings->source : NULL;
	signals_guard_file(output->temporary);
	signals_init(input_has_pipe(&run.input));
	if (check_ends(tool))
		return complain_of_usage(tool);
	if (!input_has_pipe(&run.input) && isatty(STDERR_FILENO) && !isatty(output->fd))
		run.input.progress = console_progress;
	if (tool->look_ahead && tool->look_ahead(&run))
		return complain(STATUS_FAILED);

	builder = stage_new(&ops, sizeof(*builder), NULL);
	builder->tool = tool;
	status = conclude(&builder->stage, input_run(&run.input, &builder->stage));
	console_end_progress();
	stages_free(&builder->stage);
	return status;
}

static int print_about(const struct tool *tool)
{
	output_open(output, NULL);
	if (shared.help)
		options_help(tool, &output->pending);
	else
		buffer_printf(&output->pending, "%s (%s) %s\n", tool->name, PACKAGE_NAME,
		              PACKAGE_VERSION);
	return output_commit(output) ? complain(STATUS_FAILED) : 0;
}

static int dispatch(const struct tool *tool, int argc, char **argv)
{
	if (options_parse(tool, argc, argv))
		return complain_of_usage(tool);
	if (shared.help || shared.version)
		return print_about(tool);
	run.reader.salvage = shared.salvage;
	run.symbols = shared.symbols;
	if (tool->check_options && tool->check_options(&run))
		return complain_of_usage(tool);
	return run_tool(tool);
}

static void die_without_memory(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	output_free(output);
	_exit(STATUS_FAILED);
}

/* A file that we open must not take the place of a closed stdout or stderr. */
static void fill_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int tool_main(const struct tool *tool, int argc, char **argv)
{
	bool reader_left;
	int status;

	fill_closed_descriptors();
	console_init(tool->name);
	error_set_handlers((struct error_handlers){ console_say, die_without_memory });
	status = dispatch(tool, argc, argv);
	reader_left = output->reader_left;
	if (tool->clean_up)
		tool->clean_up();
	input_close(&run.input);
	output_free(output);
	signals_guard_file(NULL);
	free(shared.inputs);
	signals_raise_pending();
	if (reader_left)
		signals_die_of(SIGPIPE);
	return status;
}
