#include "machine/code_lists.h"

#include "base/memory.h"

#include <fnmatch.h>

/* perf-cat and perf-annotate-names put the map's path in the place of anonymous memory's. */
static bool names_perf_map(const struct mapping *mapping)
{
	const char *suffix = strrchr(mapping->path, '.');

	return suffix && !strcmp(suffix, ".map") &&
	       (starts_with(mapping->path, GENERATED_CODE_PREFIX) ||
	        (mapping->executable && mapping->offset == mapping->start));
}

/* A memfd that has a build id is a program that was run from memory. */
bool mapping_is_anonymous_code(const struct mapping *mapping)
{
	return !mapping->in_kernel && mapping->executable &&
	       (mapping->anonymous || starts_with(mapping->path, "[anon") ||
	        (starts_with(mapping->path, "/memfd:") && !mapping->build_id.size));
}

bool mapping_is_generated_code(const struct mapping *mapping)
{
	return mapping_is_anonymous_code(mapping) ||
	       (!mapping->in_kernel && names_perf_map(mapping));
}

bool mapping_is_jitdump(const struct mapping *mapping)
{
	return !mapping->in_kernel && starts_with(base_name(mapping->path), "jit-") &&
	       !fnmatch("jit-[0-9]*.dump", base_name(mapping->path), 0);
}

struct code_lists *code_lists_new(uint32_t pid)
{
	struct code_lists *lists = alloc_zeroed(1, sizeof(*lists));

	lists->map_path = generated_code_path(pid);
	lists->names_hold.until = UINT64_MAX;
	return lists;
}

void code_lists_update(struct code_lists *lists, const struct mapping *mapping, uint64_t time)
{
	lists->expected = true;
	if (mapping_is_jitdump(mapping)) {
		free(lists->dump.path);
		lists->dump = (struct announced_dump){ copy_string(mapping->path), mapping->inode,
			                               time, lists->dump.number + 1 };
	} else if (names_perf_map(mapping) && strcmp(mapping->path, lists->map_path) != 0) {
		replace_string(&lists->map_path, copy_string(mapping->path));
		lists->map_is_named = true;
	}
}

void code_lists_free(struct code_lists *lists)
{
	if (!lists)
		return;
	free(lists->map_path);
	free(lists->dump.path);
	free(lists);
}
