/* The reader and the writer do it all. */
#include "cmd/tool.h"
#include "rewrite/merge/merge.h"

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-cat",
		.purpose = "Check, convert, repair or merge perf recordings.",
		.example = "perf-cat --compat host1.data host2.data -o all.data",
		.merger = &time_order_merger,
	};

	return tool_main(&tool, argc, argv);
}
