#include "base/memory.h"
#include "cmd/conclusion.h"
#include "cmd/console.h"
#include "machine/planner.h"
#include "rewrite/scrub/scrubber.h"
#include "rewrite/unwinder.h"
#include "stream/input_files.h"

#include <unistd.h>

static struct stand_ins stand_ins;
static const char *map_path;
static struct output map;

static int add_kept(char *glob)
{
	*APPEND(stand_ins.keep, stand_ins.keep_count) = glob;
	return *glob ? 0 : fail("the glob is empty");
}

static int set_map(char *path)
{
	map_path = path;
	return *path && strcmp(path, "-") != 0 ? 0 : fail("the map needs a file of its own");
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "keep", 0, "GLOB", "leave these paths, thread names and event names", .handle = add_kept },
	{ "map", 0, "FILE", "write what each stand-in stands for to FILE", .handle = set_map },
	{ 0 },
};
/* clang-format on */

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The map must not end up in what is sent, nor in the place of the recording. */
static int check_map(const struct run *run)
{
	const char *target = run->destination->file.target;
	struct stat status;
	struct stat output;

	if (input_directory_claims(&run->input, map_path))
		return fail("--map: %s is part of the input directory", map_path);
	if (stat(map_path, &status))
		return 0;
	if (input_reads_file(&run->input, &status) ||
	    (!(target ? stat(target, &output) : fstat(STDOUT_FILENO, &output)) &&
	     is_same_file(&status, &output)))
		return fail("--map: %s is the input or the output", map_path);
	return 0;
}

static int open_map(struct run *run)
{
	return map_path && (check_map(run) || output_open(&map, map_path)) ? -1 : 0;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	*chain = scrubber_new(&stand_ins, *chain);
	if (copies_stacks(preamble))
		*chain = final_unwinder_new(run->symbols, *chain);
	*chain = planner_new(*chain);
	return 0;
}

/* It is checked again, since only now does a new output have its name. */
static int write_map(const struct run *run, enum contents contents)
{
	if (check_map(run))
		return -1;
	/* A file that is replaced keeps its mode. */
	if (output_is_file(&map))
		chmod(map.file.target, S_IRUSR | S_IWUSR);
	return output_close(&map, contents);
}

/* An earlier map goes with an earlier recording, so only a run that ends well replaces it. */
static int end(struct run *run, enum ending ending)
{
	bool well = ending == ENDING_WELL;

	stand_ins_list(&stand_ins, &map.pending);
	if (map_path && (well || map.pending.size) &&
	    write_map(run, well ? CONTENTS_WHOLE : CONTENTS_SHORT)) {
		console_say(error_message());
		return STATUS_FAILED;
	}
	return well ? 0 : STATUS_FAILED;
}

static void clean_up(void)
{
	output_free(&map);
	stand_ins_free(&stand_ins);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-scrub",
		.purpose = "Remove all that is private from a perf recording, so that it can be "
			   "shared.",
		.example = "perf-scrub --keep 'libc.so*' --map names.txt perf.data -o public.data",
		.options = options,
		.reads_symbols = true,
		.look_ahead = open_map,
		.build = build,
		.conclude = end,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
