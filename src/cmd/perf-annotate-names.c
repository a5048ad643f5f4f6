#include "cmd/tool.h"
#include "rewrite/names/build_id_adder.h"
#include "rewrite/names/event_namer.h"
#include "rewrite/names/name_rules.h"
#include "rewrite/names/relabeler.h"

#include <errno.h>
#include <unistd.h>

static struct name_rules rules;
static bool build_ids;
static struct symbol_options search_options;

#define RULE_OPTION(function, kind)                                                                \
	static int function(char *argument)                                                        \
	{                                                                                          \
		return name_rules_add(&rules, kind, argument);                                     \
	}

RULE_OPTION(add_rename, RULE_RENAME)
RULE_OPTION(add_prefix, RULE_PREFIX)
RULE_OPTION(add_suffix, RULE_SUFFIX)
RULE_OPTION(add_unit, RULE_UNIT)
RULE_OPTION(add_scale, RULE_SCALE)
RULE_OPTION(add_comm, RULE_COMM)
RULE_OPTION(add_path, RULE_PATH)

static int read_rules(char *path)
{
	return name_rules_read(&rules, path);
}

static int set_symfs(char *path)
{
	search_options.symfs = path;
	return access(path, R_OK) ? fail("%s: %s", path, strerror(errno)) : 0;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "rename", 0, "OLD=NEW", "rename the events OLD: a name, glob or #INDEX", .handle = add_rename },
	{ "prefix", 0, "TEXT", "put TEXT before each event's name", .handle = add_prefix },
	{ "suffix", 0, "TEXT", "put TEXT after each event's name", .handle = add_suffix },
	{ "unit", 0, "EVENT=UNIT", "set the unit that perf stat report shows", .handle = add_unit },
	{ "scale", 0, "EVENT=FACTOR", "set the factor that it multiplies counts by", .handle = add_scale },
	{ "comm", 0, "OLD=NEW", "rename the threads OLD: a name or glob", .handle = add_comm },
	{ "path", 0, "OLD=NEW", "replace a prefix in the binaries' paths", .handle = add_path },
	{ "rules", 0, "FILE", "read such rules from FILE, one per line", .handle = read_rules },
	{ "build-ids", 0, NULL, "add build ids for the kernel and the binaries", .flag = &build_ids },
	{ "symfs", 0, "DIR", "for --build-ids, read the binaries under DIR", .handle = set_symfs },
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	(void)run;
	return search_options.symfs && !build_ids ? fail("--symfs is only for --build-ids") : 0;
}

/* Build ids come last, so that they are read from the new paths. */
static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	(void)run;
	(void)preamble;
	if (build_ids)
		*chain = build_id_adder_new(search_options, *chain);
	*chain = event_namer_new(&rules, relabeler_new(&rules, *chain));
	return 0;
}

static void clean_up(void)
{
	name_rules_free(&rules);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-annotate-names",
		.purpose = "Name or rename the events, threads and binaries of a perf recording.",
		.example = "perf record -e cpu-clock -o - ./app | perf-annotate-names --rename "
			   "cpu-clock=on-cpu | perf report -i -",
		.options = options,
		.check_options = check_options,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
