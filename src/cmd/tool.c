#include "cmd/tool.h"

#include "base/memory.h"
#include "cmd/console.h"
#include "cmd/options.h"
#include "cmd/signals.h"
#include "rewrite/output/compat.h"
#include "rewrite/output/id_folder.h"
#include "stream/deferred_chains.h"
#include "stream/out/file_writer.h"
#include "stream/out/pipe_writer.h"
#include "stream/out/preamble_records.h"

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

static bool fits_pipe(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (!event_fits_pipe(event))
			return false;
	return true;
}

/* A tool may change the events, so the writer's stages are chosen by what reaches them. */
static int build_writer(struct stage *stage, const struct preamble *before)
{
	struct stage **chain = &stage->next;

	if (before)
		return stage_describe(*chain, stage->in);
	*chain = (run.writes_file ? file_writer_new : pipe_writer_new)(&run.output,
	                                                               shared.compression);
	if (!run.writes_file && !fits_pipe(stage->in)) {
		*chain = id_folder_new(*chain);
		if (preamble_samples(stage->in, SAMPLE_READ))
			*chain = order_new(SORT_FULLY, *chain);
	}
	if (shared.compat)
		*chain = compat_new(*chain);
	if (shared.compat && defers_callchains(stage->in))
		*chain = deferred_chain_joiner_new(SORT_AROUND_SAMPLES, *chain);
	return stage_describe(*chain, stage->in);
}

static int build_tool(struct stage *stage, const struct preamble *before)
{
	static const struct stage_ops writer_ops = { .describe = build_writer };
	const struct tool *tool = ((struct builder *)stage)->tool;

	if (!before && !tool->prints_text)
		stage->next = stage_new(&writer_ops, sizeof(struct stage), NULL);
	if (!before && tool->build && tool->build(&run, stage->in, &stage->next))
		return -1;
	return stage_describe(stage->next, stage->in);
}

static int complain(int status)
{
	if (!run.output.reader_left)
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

	return run.output.target && !stat(run.output.target, &target) &&
	       input_reads_file(&run.input, &target);
}

static int check_ends(const struct tool *tool)
{
	struct stat status;

	for (size_t i = 0; i < run.input.count; i++)
		if (isatty(run.input.recordings[i].source.fd))
			return fail("the input is a terminal; name a recording, or pipe one in");
	if (!tool->prints_text && isatty(run.output.fd))
		return fail("will not write a recording to a terminal; use a pipe, > or -o");
	if (!fstat(run.output.fd, &status) && input_reads_file(&run.input, &status))
		return fail("the output is the input itself; -o FILE can replace it safely");
	if (tool->prints_text && output_replaces_input())
		return fail("%s is the input, and would be replaced by text", run.output.name);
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
	bool damaged = !run.output.reader_left && report_damage();

	if (status) {
		complain(0);
		if (!run.output.temporary)
			output_flush(&run.output);
		return STATUS_FAILED;
	}
	if (damaged && output_replaces_input()) {
		error_set("%s is left as it was", run.output.name);
		return complain(STATUS_FAILED);
	}
	if (first->in && output_commit(&run.output))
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
	run.input.merger = tool->merger;
	if (input_open(&run.input, shared.inputs, shared.input_count, run.reader) ||
	    output_open(&run.output, shared.output))
		return complain(STATUS_FAILED);
	run.output.echoed = run.input.count == 1 ? &run.input.recordings->source : NULL;
	run.writes_file =
		shared.format ? shared.format == FORMAT_FILE : run.output.temporary != NULL;
	signals_guard_file(run.output.temporary);
	signals_init(input_has_pipe(&run.input));
	if (check_ends(tool))
		return complain_of_usage(tool);
	if (!input_has_pipe(&run.input) && isatty(STDERR_FILENO) && !isatty(run.output.fd))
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
	output_open(&run.output, NULL);
	if (shared.help)
		options_help(tool, &run.output.pending);
	else
		buffer_printf(&run.output.pending, "%s (%s) %s\n", tool->name, PACKAGE_NAME,
		              PACKAGE_VERSION);
	return output_commit(&run.output) ? complain(STATUS_FAILED) : 0;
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
	output_free(&run.output);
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
	reader_left = run.output.reader_left;
	if (tool->clean_up)
		tool->clean_up();
	input_close(&run.input);
	output_free(&run.output);
	signals_guard_file(NULL);
	free(shared.inputs);
	signals_raise_pending();
	if (reader_left)
		signals_die_of(SIGPIPE);
	return status;
}
