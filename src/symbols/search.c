#include "symbols/search.h"

#include "base/memory.h"
#include "machine/live_clock.h"
#include "symbols/device_symbols.h"
#include "symbols/live_process.h"
#include "symbols/opening.h"
#include "symbols/search_paths.h"

#include <errno.h>
#include <fnmatch.h>

struct search search_new(struct symbol_options options, const struct mapped_files *recorded)
{
	return (struct search){ options, recorded, { .recorded = recorded } };
}

struct build_id running_build_id(const struct mapped_file *mapped)
{
	const char *name = mapped->short_name;
	char *path = mapped->kind == MAPPED_KERNEL
	                     ? copy_string("/sys/kernel/notes")
	                     : format_string("/sys/module/%.*s/notes/.note.gnu.build-id",
	                                     (int)strcspn(name + (*name == '['), "]"),
	                                     name + (*name == '['));
	struct buffer notes = { 0 };
	struct build_id id;

	read_if_present(path, &notes);
	id = build_id_in_notes(buffer_bytes(&notes));
	buffer_free(&notes);
	free(path);
	return id;
}

bool kernel_is_running(const struct mapped_files *recorded)
{
	struct build_id running = running_build_id(recorded->kernel);

	if (recorded->kernel->build_id.size && running.size)
		return build_id_equal(&recorded->kernel->build_id, &running);
	return preamble_text(recorded->preamble, FEATURE_OSRELEASE).size &&
	       recorded_on_this_release(recorded->preamble);
}

bool is_from_inject(const struct mapped_file *mapped)
{
	return mapped->generation == 1 && !fnmatch("jitted-*-*.so", base_name(mapped->path), 0);
}

/* Why the file at the recorded path is not the recorded one, where no build id can tell. */
static const char *doubt_without_build_id(struct search *search, const struct mapped_file *mapped,
                                          const struct file_image *image)
{
	if (search->options.symfs)
		return NULL;
	if (mapped_in_kernel(mapped->kind))
		return kernel_is_running(search->recorded) ? NULL
		                                           : "the recording is of another kernel";
	if (!mapped->identified && !recorded_on_this_host(search->recorded->preamble))
		return "the recording is from another system, and has no build id for it";
	if (!mapped->inode)
		return NULL;
	if (mapped->inode != image->status.st_ino)
		return "its inode differs";
	/* Those are written after the run, and their generation is made up. */
	if (is_from_inject(mapped))
		return NULL;
	if (mapped->generation && image->generation &&
	    (uint32_t)mapped->generation != image->generation)
		return "its inode differs";
	if (written_since_mapped(&search->dating, mapped, image))
		return "it was written after it was mapped";
	return NULL;
}

static const char *doubt_about(struct search *search, const struct mapped_file *mapped,
                               const struct elf_file *found, const struct build_id *id)
{
	if (mapped->is_32_bit && found->header.e_ident[EI_CLASS] != ELFCLASS32)
		return "the process was a 32-bit one";
	if (id->size)
		return build_id_equal(id, &found->build_id) ? NULL : "its build id differs";
	if (mapped->kind == MAPPED_VDSO)
		return recorded_on_this_release(search->recorded->preamble)
		               ? NULL
		               : "the recording is of another kernel";
	return doubt_without_build_id(search, mapped, found->image);
}

/* Where perf looks too. Only a build id can tell that one of them is right. */
static void list_vmlinux(const struct search *search, struct paths *paths)
{
	static const char *const around_release[][2] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	struct bytes release = preamble_text(search->recorded->preamble, FEATURE_OSRELEASE);
	const char *root = symbol_root(&search->options);

	for (size_t i = 0; release.size && i < COUNT_OF(around_release); i++)
		paths_add(paths, "%s%s%.*s%s", root, around_release[i][0], (int)release.size,
		          release.data, around_release[i][1]);
	paths_add(paths, "%s/boot/vmlinux", root);
	paths_add(paths, "%s/vmlinux", *root ? root : ".");
}

static void list_paths(struct search *search, const struct mapped_file *mapped,
                       const struct build_id *id, struct paths *paths)
{
	const struct symbol_options *options = &search->options;

	if (mapped->path[0] == '/')
		paths_add(paths, "%s%s", symbol_root(options), mapped->path);
	paths_add_perf_cache(paths, options, id, mapped->kind == MAPPED_VDSO ? "/vdso" : "/elf");
	paths_add_perf_cache(paths, options, id, "");
	if (mapped_in_kernel(mapped->kind))
		paths_add_packaged(paths, symbol_root(options), id);
	if (mapped->kind == MAPPED_KERNEL && id->size)
		list_vmlinux(search, paths);
	paths_add_debuginfod_cache(paths, id, "executable");
	if (mapped_in_kernel(mapped->kind))
		paths_add_debuginfod_cache(paths, id, "debuginfo");
}

/* Its container may have another file at that path. Its program stays readable once deleted. */
static void list_paths_in_process(struct search *search, const struct mapped_file *mapped,
                                  const struct build_id *id, struct paths *paths)
{
	struct live_process process;

	if (mapped->kind != MAPPED_FILE ||
	    (!id->size && (!mapped->inode || search->options.symfs)) ||
	    !live_process_find(&search->dating, mapped, &process))
		return;
	paths_add(paths, "%s%s", process.root, mapped->path);
	if (strstr(mapped->path, " (deleted)"))
		paths_add(paths, "/proc/%d/exe", (int)mapped->pid);
}

struct build_id wanted_build_id(const struct mapped_file *mapped)
{
	struct build_id id = mapped_file_build_id(mapped);

	return !id.size && mapped->kind == MAPPED_KERNEL && kernel_is_running(mapped->owner)
	               ? running_build_id(mapped)
	               : id;
}

/* Closes `found` unless it is the one. `*doubt` gets the first reason for that. */
static void judge(struct search *search, const struct mapped_file *mapped,
                  const struct build_id *id, struct elf_file *found, const char **doubt)
{
	const char *wrong = doubt_about(search, mapped, found, id);

	if (wrong)
		elf_file_close(found);
	if (!*doubt)
		*doubt = wrong;
}

bool search_file(struct search *search, const struct mapped_file *mapped,
                 bool (*open)(struct elf_file *file, const char *path), struct elf_file *found)
{
	const char *root = symbol_root(&search->options);
	struct build_id id = wanted_build_id(mapped);
	struct paths paths = { 0 };
	const char *doubt = NULL;
	bool forbidden = false;

	if (mapped->kind == MAPPED_VDSO && elf_file_open_own_vdso(found))
		judge(search, mapped, &id, found, &doubt);
	list_paths(search, mapped, &id, &paths);
	for (size_t i = 0; i < paths.count && !found->elf; i++) {
		if (open(found, paths.all[i]))
			judge(search, mapped, &id, found, &doubt);
		else if (!i)
			forbidden = errno == EACCES;
	}
	paths_free(&paths);
	if (!found->elf)
		list_paths_in_process(search, mapped, &id, &paths);
	for (size_t i = 0; i < paths.count && !found->elf; i++)
		if (open(found, paths.all[i]))
			judge(search, mapped, &id, found, &doubt);
	paths_free(&paths);
	if (found->elf || mapped_in_kernel(mapped->kind) ||
	    has_device_symbols(search->recorded->preamble))
		return found->elf;
	if (doubt)
		note("%s is not the recorded binary (%s), so it is not used", mapped->path, doubt);
	else if (forbidden)
		note("%s%s may not be read by this user", root, mapped->path);
	else
		note("%s%s is missing, or is no ELF file", root, mapped->path);
	return false;
}
