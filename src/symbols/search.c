#include "symbols/search.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "machine/live_clock.h"

#include <time.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

struct paths {
	char **all;
	size_t count;
};

static void add_path(struct paths *paths, char *path)
{
	*APPEND(paths->all, paths->count) = path;
}

static void free_paths(struct paths *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->all[i]);
	free(paths->all);
}

static const char *root_of(const struct search *search)
{
	return search->options.symfs ? search->options.symfs : "";
}

static void add_by_build_id(struct paths *paths, const char *root, const char *directory,
                            const struct build_id *id, const char *suffix)
{
	struct buffer hex = { 0 };

	text_add_hex_bytes(&hex, build_id_bytes(id));
	if (root && id->size)
		add_path(paths,
		         format_string("%s%s/.build-id/%.2s/%s%s", root, directory,
		                       buffer_string(&hex), buffer_string(&hex) + 2, suffix));
	buffer_free(&hex);
}

static void add_cached(struct paths *paths, const struct search *search, const struct build_id *id,
                       const char *leaf)
{
	add_by_build_id(paths, search->options.symfs, "/.debug", id, leaf);
	add_by_build_id(paths, getenv("PERF_BUILDID_DIR"), "", id, leaf);
	add_by_build_id(paths, getenv("HOME"), "/.debug", id, leaf);
}

bool read_from_cache(const struct search *search, const struct build_id *id, const char *leaf,
                     struct buffer *contents)
{
	struct paths paths = { 0 };

	add_cached(&paths, search, id, leaf);
	for (size_t i = 0; i < paths.count && !contents->size; i++)
		read_regular_file(paths.all[i], contents);
	free_paths(&paths);
	return contents->size;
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

	read_regular_file(path, &notes);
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

/*
 * Without clock data we take the recording for one of this boot. If it is older, its
 * times come out too late, and a change goes unseen; it is never imagined.
 */
static void find_clock(struct search *search)
{
	struct live_clock live;

	search->clock_known = true;
	search->clock_error = NS_PER_SECOND / 1000;
	if (preamble_clock(search->recorded->preamble, &search->clock))
		return;
	if (live_clock_open(&live, search->recorded->preamble) ||
	    live_clock_read(&live, &search->clock)) {
		search->clock = (struct clock_data){ 1, 0, clock_now(CLOCK_REALTIME),
			                             clock_now(CLOCK_MONOTONIC) };
		search->clock_error = NS_PER_SECOND;
	}
	live_clock_close(&live);
}

/* Copying over a file keeps its inode. */
static bool written_since_mapped(struct search *search, const struct mapped_file *mapped,
                                 const struct stat *status)
{
	uint64_t written = (uint64_t)status->st_mtim.tv_sec * NS_PER_SECOND +
	                   (uint64_t)status->st_mtim.tv_nsec;
	uint64_t mapped_at =
		mapped->mapped_at ? mapped->mapped_at : search->recorded->first_sample_time;
	uint64_t boot = clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);
	uint64_t age;

	if (!mapped_at || written > clock_now(CLOCK_REALTIME) ||
	    (written < boot &&
	     !preamble_feature(search->recorded->preamble, FEATURE_CLOCK_DATA).size))
		return false;
	/* Only a stream that says so is surely from here, and so on a clock that we can read. */
	if (!preamble_text(search->recorded->preamble, FEATURE_HOSTNAME).size ||
	    !recorded_on_this_host(search->recorded->preamble))
		return false;
	if (!search->clock_known)
		find_clock(search);
	age = MAX(mapped_at, search->clock.clock_ns) - MIN(mapped_at, search->clock.clock_ns);
	/* NTP may have moved the wall clock by up to 500 parts in a million since. */
	return written >
	       clock_to_wall(&search->clock, mapped_at) + search->clock_error + age / 2000;
}

/* Why the file at the recorded path is not the recorded one, where no build id can tell. */
static const char *doubt_without_build_id(struct search *search, const struct mapped_file *mapped,
                                          const struct elf_file *file)
{
	if (search->options.symfs)
		return NULL;
	if (mapped->kind == MAPPED_MODULE)
		return kernel_is_running(search->recorded) ? NULL
		                                           : "the recording is of another kernel";
	if (!mapped->identified && !recorded_on_this_host(search->recorded->preamble))
		return "the recording is from another system, and has no build id for it";
	if (mapped->inode && (mapped->inode != file->status.st_ino ||
	                      (mapped->generation && file->generation &&
	                       (uint32_t)mapped->generation != file->generation)))
		return "its inode differs";
	if (mapped->inode && written_since_mapped(search, mapped, &file->status))
		return "it was written after it was mapped";
	return NULL;
}

static const char *try_file(struct search *search, const struct mapped_file *mapped,
                            const struct elf_file *found, const struct build_id *id)
{
	if (id->size)
		return build_id_equal(id, &found->build_id) ? NULL : "its build id differs";
	if (mapped->kind == MAPPED_VDSO)
		return recorded_on_this_release(search->recorded->preamble)
		               ? NULL
		               : "the recording is of another kernel";
	return doubt_without_build_id(search, mapped, found);
}

bool search_file(struct search *search, const struct mapped_file *mapped, struct elf_file *found)
{
	struct build_id id = mapped_file_build_id(mapped);
	struct paths paths = { 0 };
	const char *doubt = NULL;

	if (mapped->path[0] == '/')
		add_path(&paths, format_string("%s%s", root_of(search), mapped->path));
	else if (mapped->kind == MAPPED_VDSO)
		add_path(&paths, NULL);
	add_cached(&paths, search, &id, mapped->kind == MAPPED_VDSO ? "/vdso" : "/elf");
	add_cached(&paths, search, &id, "");
	if (mapped->kind == MAPPED_KERNEL || mapped->kind == MAPPED_MODULE)
		add_by_build_id(&paths, root_of(search), DEBUG_ROOT, &id, ".debug");
	for (size_t i = 0; i < paths.count && !found->elf; i++) {
		const char *wrong;

		if (!(paths.all[i] ? elf_file_open(found, paths.all[i])
		                   : elf_file_open_own_vdso(found)))
			continue;
		wrong = try_file(search, mapped, found, &id);
		if (wrong)
			elf_file_close(found);
		doubt = doubt ? doubt : wrong;
	}
	free_paths(&paths);
	if (found->elf || mapped->kind == MAPPED_KERNEL || mapped->kind == MAPPED_MODULE)
		return found->elf;
	if (doubt)
		note("%s is not the recorded binary (%s), so it is not used", mapped->path, doubt);
	else
		note("%s%s is missing, or is no ELF file", root_of(search), mapped->path);
	return false;
}

static bool is_debug_file_of(const struct elf_file *debug, const struct elf_file *file)
{
	struct bytes contents = elf_file_contents(debug);
	uint32_t checksum;

	if (file->build_id.size)
		return build_id_equal(&file->build_id, &debug->build_id);
	return elf_file_debug_link(file, &checksum) &&
	       crc32_z(0, contents.data, contents.size) == checksum;
}

bool search_debug_file(const struct search *search, const char *path, const struct elf_file *file,
                       struct elf_file *found)
{
	const char *root = root_of(search);
	int directory = (int)(base_name(path) - path);
	struct paths paths = { 0 };
	uint32_t checksum;
	const char *link = elf_file_debug_link(file, &checksum);

	add_by_build_id(&paths, root, DEBUG_ROOT, &file->build_id, ".debug");
	add_cached(&paths, search, &file->build_id, "/debug");
	if (link) {
		add_path(&paths, format_string("%s%.*s%s", root, directory, path, link));
		add_path(&paths, format_string("%s%.*s.debug/%s", root, directory, path, link));
		add_path(&paths,
		         format_string("%s" DEBUG_ROOT "%.*s%s", root, directory, path, link));
	}
	add_path(&paths, format_string("%s" DEBUG_ROOT "%s.debug", root, path));
	add_path(&paths, format_string("%s" DEBUG_ROOT "%s", root, path));
	/* The cache may have the binary as it was before it was stripped. */
	add_cached(&paths, search, &file->build_id, "/elf");
	for (size_t i = 0; i < paths.count && !found->elf; i++)
		if (elf_file_open(found, paths.all[i]) && !is_debug_file_of(found, file))
			elf_file_close(found);
	free_paths(&paths);
	return found->elf;
}
