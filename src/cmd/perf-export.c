#include "base/memory.h"
#include "cmd/stack_options.h"
#include "machine/planner.h"
#include "report/export/firefox.h"
#include "report/export/pprof.h"

#include <fnmatch.h>

static struct export_options export;
static const struct export_format *format;

static int set_format(char *name)
{
	format = !strcmp(name, "pprof")     ? &pprof_format
	         : !strcmp(name, "firefox") ? &firefox_format
	                                    : NULL;
	return format ? 0 : fail("'%s' is neither pprof nor firefox", name);
}

static int set_events(char *pattern)
{
	if (export.events)
		return fail("give it once; a glob matches several events");
	export.events = pattern;
	return 0;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "to", 0, "pprof|firefox", "write this format, whatever the output's name is", .handle = set_format },
	{ "event", 'e', "EVENT", "export only this event: a name, glob or #INDEX", .handle = set_events },
	{ "count", 0, NULL, "weigh each sample as 1, not by its period", .flag = &export.count },
	STACK_OPTIONS,
	{ 0 },
};
/* clang-format on */

static bool output_is_like(const char *pattern)
{
	return shared.output && !fnmatch(pattern, shared.output, FNM_CASEFOLD);
}

static const struct export_format *format_by_suffix(void)
{
	static const char *const pprof_names[] = { "*.pprof", "*.pprof.gz", "*.prof",
		                                   "*.pb",    "*.pb.gz",    "*.pgo" };

	for (size_t i = 0; i < COUNT_OF(pprof_names); i++)
		if (output_is_like(pprof_names[i]))
			return &pprof_format;
	return output_is_like("*.json") || output_is_like("*.json.gz") ? &firefox_format : NULL;
}

static int check_options(struct run *run)
{
	format = format ? format : format_by_suffix();
	if (!format)
		return fail("choose a format: --to pprof or --to firefox, or -o with a name that "
		            "ends in .pb.gz or .json.gz");
	export.gzip = format == &pprof_format || output_is_like("*.gz");
	export.symbols = run->symbols;
	export.stacks = stack_options;
	run->binary_output = export.gzip;
	return 0;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	(void)preamble;
	*chain = planner_new(exporter_new(format, export, &run->output));
	return 0;
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-export",
		.purpose = "Convert a perf recording for pprof or the Firefox Profiler.",
		.example = "perf-export perf.data -o profile.pb.gz",
		.options = options,
		.prints_text = true,
		.reads_symbols = true,
		.check_options = check_options,
		.build = build,
	};

	return tool_main(&tool, argc, argv);
}
