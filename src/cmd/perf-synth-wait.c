#include "cmd/tool.h"
#include "machine/planner.h"
#include "rewrite/waits/event_adder.h"
#include "rewrite/waits/syscall_maker.h"
#include "rewrite/waits/wait_maker.h"

static struct wait_options waits;
static bool syscalls;
static struct silence silence;
static struct gaps wait_gaps;
static struct gaps syscall_gaps;

static int set_state(char *name)
{
	if (strcmp(name, "blocked") != 0 && strcmp(name, "preempted") != 0)
		return fail("'%s' is neither blocked nor preempted", name);
	waits.states |= *name == 'b' ? WAIT_BLOCKED : WAIT_PREEMPTED;
	return 0;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "state", 0, "STATE", "count only waits that began blocked, or preempted", .handle = set_state },
	{ "wall", 0, NULL, "add wall-clock: waits and running time as one event", .flag = &waits.wall },
	{ "syscalls", 0, NULL, "add syscall-time: how long system calls took", .flag = &syscalls },
	{ 0 },
};
/* clang-format on */

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	bool makes_waits = !syscalls || waits.wall || waits.states;

	(void)run;
	waits.states = waits.states ? waits.states : WAIT_ANY;
	if (syscalls)
		*chain = syscall_maker_new(preamble, &syscall_gaps, &silence, *chain);
	if (makes_waits)
		*chain = wait_maker_new(preamble, waits, &wait_gaps, &silence, *chain);
	*chain = planner_new(id_adder_new(*chain));
	if (syscalls)
		*chain = loss_watcher_new(&syscall_gaps, *chain);
	if (makes_waits)
		*chain = loss_watcher_new(&wait_gaps, *chain);
	*chain = silence_watcher_new(&silence, *chain);
	return 0;
}

static void clean_up(void)
{
	gaps_free(&wait_gaps);
	gaps_free(&syscall_gaps);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-synth-wait",
		.purpose =
			"Turn the waits in a perf recording into samples, weighed by their length.",
		.example =
			"perf record -e context-switches/period=1/ --switch-events -g -o - ./app | "
			"perf-synth-wait | perf-fold -e off-cpu",
		.options = options,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
