#include "cmd/stack_options.h"
#include "machine/planner.h"
#include "report/folded_stacks.h"

static struct fold_options fold;

static int set_event(char *pattern)
{
	if (fold.event)
		return fail("events are never added together; choose one");
	fold.event = pattern;
	return 0;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "event", 'e', "EVENT", "fold this event: a name, glob or #INDEX", .handle = set_event },
	{ "count", 0, NULL, "weigh each sample as 1, not by its period", .flag = &fold.count },
	{ "pid-frames", 0, NULL, "keep processes apart, as COMM-PID", .flag = &fold.pids },
	{ "tid-frames", 0, NULL, "keep threads apart, as COMM-PID/TID", .flag = &fold.tids },
	STACK_OPTIONS,
	{ 0 },
};
/* clang-format on */

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	(void)preamble;
	fold.symbols = run->symbols;
	fold.stacks = stack_options;
	*chain = planner_new(folded_stacks_new(fold, &run->output));
	return 0;
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-fold",
		.purpose = "Print the call stacks of a perf recording as flame-graph input.",
		.example = "perf-fold perf.data > out.folded",
		.options = options,
		.prints_text = true,
		.reads_symbols = true,
		.build = build,
	};

	return tool_main(&tool, argc, argv);
}
