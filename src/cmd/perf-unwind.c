#include "cmd/tool.h"
#include "machine/planner.h"
#include "rewrite/unwinder.h"

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	if (!copies_stacks(preamble))
		return fail("the samples have no stacks and registers to unwind; `perf record "
		            "--call-graph dwarf` adds them");
	*chain = planner_new(unwinder_new(run->symbols, *chain));
	return 0;
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-unwind",
		.purpose = "Turn the raw user stacks in a perf recording into call chains.",
		.example = "perf record --call-graph dwarf -o - ./app | perf-unwind -o perf.data",
		.reads_symbols = true,
		.build = build,
	};

	return tool_main(&tool, argc, argv);
}
