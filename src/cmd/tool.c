#include "cmd/tool.h"

#include "base/memory.h"
#include "cmd/conclusion.h"
#include "cmd/console.h"
#include "cmd/notes.h"
#include "cmd/options.h"
#include "cmd/signals.h"
#include "stream/input_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Heads the chain, and builds the rest when the preamble says what it must be. */
struct builder {
	struct stage stage;
	const struct tool *tool;
	struct run *run;
};

static int build_tool(struct stage *stage, const struct preamble *before)
{
	const struct tool *tool = ((struct builder *)stage)->tool;
	struct run *run = ((struct builder *)stage)->run;

	if (!before && !tool->prints_text)
		stage->next = sink_stages(&run->sink);
	if (!before && tool->build && tool->build(run, stage->in, &stage->next))
		return -1;
	return stage_describe(stage->next, stage->in);
}

static int complain(const struct run *run)
{
	if (!run->destination->consumer_left)
		console_say(error_message());
	return STATUS_FAILED;
}

static int complain_of_usage(const struct tool *tool)
{
	console_say(error_message());
	console_show_culprit();
	fprintf(stderr, "Try '%s --help'.\n", tool->name);
	return STATUS_USAGE;
}

static int check_ends(const struct tool *tool, const struct run *run)
{
	const struct output *output = run->destination;
	const char *target = output->file.target;
	struct stat status;

	for (size_t i = 0; i < run->input.count; i++)
		if (isatty(run->input.recordings[i].source.fd))
			return fail("the input is a terminal; name a recording, or pipe one in");
	if (!tool->prints_text && isatty(output->fd))
		return fail("will not write a recording to a terminal; use a pipe, > or -o");
	if (run->binary_output && isatty(output->fd))
		return fail("will not write compressed data to a terminal; use a pipe, > or -o");
	if (!fstat(output->fd, &status) && input_reads_file(&run->input, &status))
		return fail("the output is the input itself; -o FILE can replace it safely");
	if (target && input_directory_claims(&run->input, target))
		return fail("%s is part of the input directory; write to another place",
		            output->name);
	if (target && tool->prints_text && !stat(target, &status) &&
	    input_reads_file(&run->input, &status))
		return fail("%s is the input, and would be replaced by text", output->name);
	return 0;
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

static int open_input(const struct tool *tool, struct run *run)
{
	allow_many_files();
	run->input = (struct input){
		.merger = tool->merger,
		.read_ahead_limit = shared.read_ahead,
		.always_live = shared.has_read_ahead,
		.stop = signals_stop(),
	};
	return input_open(&run->input, shared.inputs, shared.input_count, run->reader);
}

static int open_output(const struct tool *tool, struct run *run)
{
	struct output *output = tool->prints_text ? &run->output : &run->sink.output;

	run->destination = output;
	shared.sink.stop = signals_stop();
	if (tool->prints_text ? output_open(output, tool->writes_pieces ? NULL : shared.output)
	                      : sink_open(&run->sink, shared.output, shared.sink))
		return -1;
	output->lender = run->input.count == 1 ? &run->input.recordings->source : NULL;
	/* The pipe may come from the very file that is replaced, through a command that fails. */
	output->file.keeps_old = input_has_pipe(&run->input);
	signals_guard(output);
	return 0;
}

/* Text from a saved recording can be made again, and needs no mark. */
static enum first_request way_to_stop(const struct tool *tool, const struct run *run)
{
	if (input_has_pipe(&run->input))
		return REQUEST_DRAINS;
	return tool->prints_text && !tool->conclude ? REQUEST_KILLS : REQUEST_STOPS_WORK;
}

static int run_tool(const struct tool *tool, struct run *run)
{
	static const struct stage_ops ops = { .describe = build_tool };
	struct builder *builder;
	int status;

	if (open_input(tool, run) || open_output(tool, run))
		return complain(run);
	signals_init(way_to_stop(tool, run));
	if (check_ends(tool, run))
		return complain_of_usage(tool);
	if (!input_has_pipe(&run->input) && isatty(STDERR_FILENO) && !isatty(run->destination->fd))
		run->input.progress = console_progress;
	if (tool->look_ahead && tool->look_ahead(run))
		return conclude(tool, run, -1);
	if (tool->read_inputs)
		return conclude(tool, run, tool->read_inputs(run));

	builder = stage_new(&ops, sizeof(*builder), NULL);
	builder->tool = tool;
	builder->run = run;
	status = conclude(tool, run, input_run(&run->input, &builder->stage));
	stages_free(&builder->stage);
	return status;
}

static int print_about(const struct tool *tool, struct run *run)
{
	output_open(&run->output, NULL);
	if (shared.help)
		options_help(tool, &run->output.pending);
	else
		buffer_printf(&run->output.pending, "%s (%s) %s\n", tool->name, PACKAGE_NAME,
		              PACKAGE_VERSION);
	return output_close(&run->output, CONTENTS_WHOLE) ? complain(run) : 0;
}

static int dispatch(const struct tool *tool, struct run *run, int argc, char **argv)
{
	if (options_parse(tool, argc, argv))
		return complain_of_usage(tool);
	if (shared.help || shared.version)
		return print_about(tool, run);
	run->reader.salvage = shared.salvage;
	run->symbols = shared.symbols;
	if (tool->check_options && tool->check_options(run))
		return complain_of_usage(tool);
	return run_tool(tool, run);
}

void out_of(const char *resource)
{
	fprintf(stderr, "%s: out of %s\n", program_invocation_short_name, resource);
	signals_abandon_output();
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
	struct run run = { .destination = &run.output };
	bool consumer_left;
	int status;

	fill_closed_descriptors();
	console_init(tool->name);
	status = dispatch(tool, &run, argc, argv);
	consumer_left = run.destination->consumer_left;
	signals_guard(NULL);
	if (tool->clean_up)
		tool->clean_up();
	input_close(&run.input);
	sink_free(&run.sink);
	output_free(&run.output);
	free(shared.inputs);
	notes_sum_up();
	signals_raise_pending();
	if (consumer_left)
		signals_die_of(SIGPIPE);
	return status;
}
