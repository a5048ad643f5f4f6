#include "symbols/jit/generated_code.h"

#include "base/memory.h"
#include "base/text.h"
#include "machine/live_clock.h"
#include "symbols/jit/growing_file.h"
#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"
#include "symbols/live_process.h"
#include "symbols/search_paths.h"

#include <time.h>

enum {
	LOOK_INTERVAL = NS_PER_SECOND / 1000,
	ANSWER_LIFE =
		NS_PER_SECOND / 20, /* a later line may give the address to another function */
	/* How long a runtime may keep what it has listed in a buffer. */
	WRITE_DELAY = NS_PER_SECOND,
	FIRST_MAP_NUMBER = 1 << 30,
};

struct code_list {
	char *path; /* NULL until it is found */
	uint64_t inode;
	struct growing_file file;
	struct code_index index;
};

struct generated_code {
	struct code_list map;
	struct code_list dump;
	struct jitdump jitdump;

	uint64_t read_until;  /* the files have been read far enough for samples before this time */
	uint64_t dump_number; /* of the announcement that `dump` follows */
	bool process_runs;
	char *complaint; /* held back while the process may yet write a list */
	bool map_is_stale;
	bool reuse_told;
};

struct generated_code *generated_code_new(void)
{
	return alloc_zeroed(1, sizeof(struct generated_code));
}

static void free_list(struct code_list *list)
{
	free(list->path);
	code_index_free(&list->index);
}

static void complain(struct generated_code *code)
{
	if (code->complaint)
		note("generated code has no names: %s", code->complaint);
	replace_string(&code->complaint, NULL);
}

void generated_code_free(struct generated_code *code)
{
	if (!code)
		return;
	complain(code);
	free_list(&code->map);
	free_list(&code->dump);
	free(code);
}

static uint64_t take_map_part(void *context, uint64_t offset, struct bytes bytes, bool at_end)
{
	struct generated_code *code = context;
	size_t done = perf_map_parse(&code->map.index, bytes);

	(void)offset;
	if (done)
		return done;
	/* While the process runs, a last line without an end may be only half written. */
	if (at_end && code->process_runs)
		return 0;
	perf_map_parse_line(&code->map.index, bytes);
	return at_end ? 0 : bytes.size;
}

static uint64_t take_dump_part(void *context, uint64_t offset, struct bytes bytes, bool at_end)
{
	struct generated_code *code = context;
	struct jitdump *jitdump = &code->jitdump;

	(void)at_end;
	if (!offset)
		jitdump->has_header = jitdump->damaged = false;
	return jitdump_parse(jitdump, &code->dump.index, bytes);
}

/* Reads the list if it is at this path. It takes over `path`. */
static void try_path(struct generated_code *code, struct code_list *list, char *path,
                     uint64_t inode)
{
	if (!list->path &&
	    growing_file_read(&list->file, path, inode,
	                      list == &code->map ? take_map_part : take_dump_part, code)) {
		list->path = path;
		list->inode = inode;
	} else {
		free(path);
	}
}

/* Any machine has a /tmp/perf-PID.map for some pid or other, and nothing in it says whose. */
static bool may_use_own_file(const struct search *search, const char *path)
{
	return recorded_on_this_host(search->recorded->preamble) ||
	       !starts_with(path, GENERATED_CODE_PREFIX) || strchr(path + strlen("/tmp/"), '/');
}

/* Our own path to the file is better where there is one, since it outlasts the process. */
static char *path_in_process(const struct live_process *process, const char *path)
{
	char *theirs = format_string("%s%s", process->root, path);
	struct stat their_status;
	struct stat our_status;

	if (!stat(theirs, &their_status) && !stat(path, &our_status) &&
	    their_status.st_ino == our_status.st_ino && their_status.st_dev == our_status.st_dev)
		replace_string(&theirs, copy_string(path));
	return theirs;
}

/* Nobody removes these files, so one may be left from an earlier process with the pid. */
static void try_map_by_pid(struct generated_code *code, struct search *search,
                           const struct mapped_file *owner, char *path)
{
	if (!code->map.path && written_long_before(&search->dating, owner, path)) {
		code->map_is_stale = true;
		free(path);
	} else {
		try_path(code, &code->map, path, 0);
	}
}

static void find_map(struct generated_code *code, struct search *search,
                     const struct mapped_file *owner, const struct live_process *process)
{
	const struct code_lists *lists = owner->lists;

	if (search->options.symfs)
		try_path(code, &code->map,
		         format_string("%s%s", search->options.symfs, lists->map_path), 0);
	if (code->process_runs && !lists->map_is_named) {
		char *inner = generated_code_path(process->inner_pid);

		try_map_by_pid(code, search, owner, path_in_process(process, inner));
		free(inner);
	}
	if (!may_use_own_file(search, lists->map_path))
		return;
	if (lists->map_is_named)
		try_path(code, &code->map, copy_string(lists->map_path), 0);
	else
		try_map_by_pid(code, search, owner, copy_string(lists->map_path));
}

static void find_dump(struct generated_code *code, const struct search *search,
                      const struct code_lists *lists, const struct live_process *process)
{
	const struct preamble *preamble = search->recorded->preamble;
	const struct announced_dump *dump = &lists->dump;

	code->jitdump = (struct jitdump){ recording_clock_id(preamble) == CLOCK_MONOTONIC,
		                          preamble->facts.time_conv, .announced_at = dump->time };
	if (search->options.symfs)
		try_path(code, &code->dump,
		         format_string("%s%s", search->options.symfs, dump->path), 0);
	try_path(code, &code->dump, copy_string(dump->path), dump->inode);
	if (code->process_runs)
		try_path(code, &code->dump, path_in_process(process, dump->path), 0);
}

static char *why_nothing(const struct generated_code *code, const struct search *search,
                         const struct code_lists *lists)
{
	const char *root = symbol_root(&search->options);
	const char *path = lists->map_path;

	if (lists->dump.path)
		return format_string("%s%s is missing, or is not the recorded file", root,
		                     lists->dump.path);
	if (code->map_is_stale)
		return format_string("%s is that of an earlier process", path);
	if (!*root && !may_use_own_file(search, path))
		return format_string(
			"the recording is from another system; put its %s under DIR and "
			"use --symfs DIR",
			path);
	return format_string("%s%s is missing", root, path);
}

static void read_lists(struct generated_code *code, struct search *search,
                       const struct mapped_file *owner)
{
	const struct code_lists *lists = owner->lists;
	struct live_process process = { 0 };
	bool was_damaged = code->jitdump.damaged;

	/* The pid may have been used again, or have called exec. */
	if (code->dump_number != lists->dump.number) {
		code->dump_number = lists->dump.number;
		replace_string(&code->dump.path, NULL);
		code->dump.file = (struct growing_file){ 0 };
	}
	code->process_runs = live_process_find(&search->dating, owner, &process);
	if (code->map.path)
		growing_file_read(&code->map.file, code->map.path, 0, take_map_part, code);
	else
		find_map(code, search, owner, &process);
	if (code->dump.path)
		growing_file_read(&code->dump.file, code->dump.path, code->dump.inode,
		                  take_dump_part, code);
	else if (lists->dump.path)
		find_dump(code, search, lists, &process);
	if (code->jitdump.damaged && !was_damaged)
		note("%s is damaged, or is no jitdump file; the rest of it is not used",
		     code->dump.path);
	replace_string(&code->complaint, code->map.path || code->dump.path || !lists->expected
	                                         ? NULL
	                                         : why_nothing(code, search, lists));
}

static uint64_t later(uint64_t time, uint64_t delay)
{
	return time + MIN(delay, UINT64_MAX - time);
}

static void catch_up(struct generated_code *code, struct search *search,
                     const struct mapped_file *owner, uint64_t time)
{
	uint64_t now = dating_now(&search->dating);

	read_lists(code, search, owner);
	code->read_until = code->process_runs
	                           ? MAX(now - MIN(now, WRITE_DELAY), later(time, LOOK_INTERVAL))
	                           : UINT64_MAX;
}

static bool has_grown(const struct code_list *list)
{
	struct stat status;

	return list->path && !stat(list->path, &status) &&
	       status.st_size != list->file.status.st_size;
}

static void tell_of_reuse(struct generated_code *code, const struct code_list *list,
                          const struct code_entry *entry, uint64_t address)
{
	if (code->reuse_told || (list == &code->dump && code->jitdump.times != TIMES_UNKNOWN) ||
	    !code_index_was_reused(&list->index, entry, address))
		return;
	code->reuse_told = true;
	note("%s: addresses were reused, so some samples may have the name of a later function; %s",
	     list->path,
	     list == &code->map ? "a jitdump file has the times" : "record with -k mono");
}

static struct generated_function find(struct generated_code *code, uint64_t address, uint64_t time,
                                      struct validity *holds)
{
	struct code_list *list = &code->dump;
	struct code_entry *entry = code_index_find(&list->index, address, time, holds);

	if (!entry) {
		list = &code->map;
		entry = code_index_find(&list->index, address, time, holds);
	}
	if (!entry)
		return (struct generated_function){ 0 };
	tell_of_reuse(code, list, entry, address);
	return (struct generated_function){
		.name = code_index_name(&list->index, entry),
		.number = (uint32_t)(entry - list->index.entries) +
		          (list == &code->map ? FIRST_MAP_NUMBER : 0),
		.start = entry->start,
	};
}

struct generated_function generated_code_find(struct generated_code *code, struct search *search,
                                              struct mapped_file *owner, uint64_t address,
                                              struct validity *holds)
{
	uint64_t time = search->recorded->sample_time;
	struct generated_function function;

	if (time >= code->read_until || code->dump_number != owner->lists->dump.number)
		catch_up(code, search, owner, time);
	function = find(code, address, time, holds);
	if (!function.name && (has_grown(&code->map) || has_grown(&code->dump))) {
		catch_up(code, search, owner, time);
		function = find(code, address, time, holds);
	}
	holds->until = MIN(holds->until, MAX(code->read_until, later(time, ANSWER_LIFE)));
	if (!code->process_runs)
		complain(code);
	return function;
}
