#include "symbols/debug_search.h"

#include "base/file.h"
#include "base/memory.h"
#include "symbols/search_paths.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

static const char *debug_link(const struct elf_file *file, GElf_Word *checksum)
{
	return elf_file_named_bytes(file, ".gnu_debuglink").size
	               ? dwelf_elf_gnu_debuglink(file->elf, checksum)
	               : NULL;
}

/* A copy of a stripped binary has its build id too. */
static bool has_more_than_code(const struct elf_file *file)
{
	static const char *const sections[] = { ".symtab", ".debug_info", ".zdebug_info",
		                                ".debug_frame" };
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (elf_file_section(file, sections[i], &header))
			return true;
	return false;
}

static bool is_debug_file_of(const struct elf_file *debug, const struct elf_file *file)
{
	struct bytes contents;
	GElf_Word checksum;

	if (!has_more_than_code(debug))
		return false;
	if (file->build_id.size)
		return build_id_equal(&file->build_id, &debug->build_id);
	if (!debug_link(file, &checksum))
		return false;
	contents = file_image_read(debug->image, 0, UINT64_MAX);
	return crc32_z(0, contents.data, contents.size) == checksum;
}

static void list_paths(const struct search *search, const char *root, const char *path,
                       const struct elf_file *file, struct paths *paths)
{
	int directory = directory_length(path);
	GElf_Word checksum;
	const char *link = debug_link(file, &checksum);

	paths_add_packaged(paths, root, &file->build_id);
	paths_add_perf_cache(paths, &search->options, &file->build_id, "/debug");
	if (link) {
		paths_add(paths, "%s%.*s%s", root, directory, path, link);
		paths_add(paths, "%s%.*s.debug/%s", root, directory, path, link);
		paths_add(paths, "%s" DEBUG_ROOT "%.*s%s", root, directory, path, link);
	}
	paths_add(paths, "%s" DEBUG_ROOT "%s.debug", root, path);
	paths_add(paths, "%s" DEBUG_ROOT "%s", root, path);
	/* The cache may have the binary as it was before it was stripped. */
	paths_add_perf_cache(paths, &search->options, &file->build_id, "/elf");
	paths_add_debuginfod_cache(paths, &file->build_id, "debuginfo");
}

/* What stands before `path` in the path that the file was found at: --symfs, or a container. */
static char *root_of(const struct search *search, const char *path, const struct elf_file *file)
{
	size_t whole = file->path ? strlen(file->path) : 0;

	if (whole > strlen(path) && !strcmp(file->path + whole - strlen(path), path))
		return copy_substring(file->path, whole - strlen(path));
	return copy_string(symbol_root(&search->options));
}

bool search_debug_file(const struct search *search, const char *path, const struct elf_file *file,
                       struct elf_file *found)
{
	char *root = root_of(search, path, file);
	struct paths paths = { 0 };

	list_paths(search, root, path, file, &paths);
	if (*root)
		paths_add_packaged(&paths, "", &file->build_id);
	for (size_t i = 0; i < paths.count && !found->elf; i++)
		if (elf_file_open(found, paths.all[i]) && !is_debug_file_of(found, file))
			elf_file_close(found);
	paths_free(&paths);
	free(root);
	return found->elf;
}
