/* Finds the file that a binary was, and its separate debug file. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "machine/binaries.h"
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

static const char *root_of(const struct binaries *binaries)
{
	return binaries->options.symfs ? binaries->options.symfs : "";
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

static void add_cached(struct paths *paths, const struct binaries *binaries,
                       const struct build_id *id, const char *leaf)
{
	add_by_build_id(paths, binaries->options.symfs, "/.debug", id, leaf);
	add_by_build_id(paths, getenv("PERF_BUILDID_DIR"), "", id, leaf);
	add_by_build_id(paths, getenv("HOME"), "/.debug", id, leaf);
}

bool read_from_cache(const struct binaries *binaries, const struct build_id *id, const char *leaf,
                     struct buffer *contents)
{
	struct paths paths = { 0 };

	add_cached(&paths, binaries, id, leaf);
	for (size_t i = 0; i < paths.count && !contents->size; i++)
		read_regular_file(paths.all[i], contents);
	free_paths(&paths);
	return contents->size;
}

struct build_id running_build_id(const struct binary *binary)
{
	const char *name = binary->short_name;
	char *path = binary->kind == BINARY_KERNEL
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

bool kernel_is_running(const struct binaries *binaries)
{
	struct build_id running = running_build_id(&binaries->kernel);

	if (binaries->kernel.build_id.size && running.size)
		return build_id_equal(&binaries->kernel.build_id, &running);
	return preamble_text(binaries->preamble, FEATURE_OSRELEASE).size &&
	       recorded_on_this_release(binaries->preamble);
}

/*
 * Without clock data we take the recording for one of this boot. If it is older, its
 * times come out too late, and a change goes unseen; it is never imagined.
 */
static void find_clock(struct binaries *binaries)
{
	struct live_clock live;

	binaries->clock_known = true;
	binaries->clock_error = NS_PER_SECOND / 1000;
	if (preamble_clock(binaries->preamble, &binaries->clock))
		return;
	if (live_clock_open(&live, binaries->preamble) ||
	    live_clock_read(&live, &binaries->clock)) {
		binaries->clock = (struct clock_data){ 1, 0, clock_now(CLOCK_REALTIME),
			                               clock_now(CLOCK_MONOTONIC) };
		binaries->clock_error = NS_PER_SECOND;
	}
	live_clock_close(&live);
}

/* Copying over a file keeps its inode. */
static bool written_since_mapped(struct binaries *binaries, const struct binary *binary,
                                 const struct stat *status)
{
	uint64_t written = (uint64_t)status->st_mtim.tv_sec * NS_PER_SECOND +
	                   (uint64_t)status->st_mtim.tv_nsec;
	uint64_t mapped = binary->mapped_at ? binary->mapped_at : binaries->now;
	uint64_t boot = clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);
	uint64_t age;

	if (!mapped || written > clock_now(CLOCK_REALTIME) ||
	    (written < boot && !preamble_feature(binaries->preamble, FEATURE_CLOCK_DATA).size))
		return false;
	/* Only a stream that says so is surely from here, and so on a clock that we can read. */
	if (!preamble_text(binaries->preamble, FEATURE_HOSTNAME).size ||
	    !recorded_on_this_host(binaries->preamble))
		return false;
	if (!binaries->clock_known)
		find_clock(binaries);
	age = MAX(mapped, binaries->clock.clock_ns) - MIN(mapped, binaries->clock.clock_ns);
	/* NTP may have moved the wall clock by up to 500 parts in a million since. */
	return written >
	       clock_to_wall(&binaries->clock, mapped) + binaries->clock_error + age / 2000;
}

/* Why the file at the recorded path is not the recorded one, where no build id can tell. */
static const char *doubt_without_build_id(struct binaries *binaries, const struct binary *binary,
                                          const struct elf_file *file)
{
	if (binaries->options.symfs)
		return NULL;
	if (binary->kind == BINARY_MODULE)
		return kernel_is_running(binaries) ? NULL : "the recording is of another kernel";
	if (!binary->identified && !recorded_on_this_host(binaries->preamble))
		return "the recording is from another system, and has no build id for it";
	if (binary->inode && (binary->inode != file->status.st_ino ||
	                      (binary->generation && file->generation &&
	                       (uint32_t)binary->generation != file->generation)))
		return "its inode differs";
	if (binary->inode && written_since_mapped(binaries, binary, &file->status))
		return "it was written after it was mapped";
	return NULL;
}

static const char *try_file(struct binaries *binaries, struct binary *binary,
                            const struct build_id *id)
{
	if (id->size)
		return build_id_equal(id, &binary->file.build_id) ? NULL : "its build id differs";
	if (binary->kind == BINARY_VDSO)
		return recorded_on_this_release(binaries->preamble)
		               ? NULL
		               : "the recording is of another kernel";
	return doubt_without_build_id(binaries, binary, &binary->file);
}

static void search(struct binaries *binaries, struct binary *binary)
{
	struct build_id id = binary_recorded_build_id(binaries, binary);
	struct paths paths = { 0 };
	const char *doubt = NULL;

	if (binary->path[0] == '/')
		add_path(&paths, format_string("%s%s", root_of(binaries), binary->path));
	else if (binary->kind == BINARY_VDSO)
		add_path(&paths, NULL);
	add_cached(&paths, binaries, &id, binary->kind == BINARY_VDSO ? "/vdso" : "/elf");
	add_cached(&paths, binaries, &id, "");
	if (binary->kind == BINARY_KERNEL || binary->kind == BINARY_MODULE)
		add_by_build_id(&paths, root_of(binaries), DEBUG_ROOT, &id, ".debug");
	for (size_t i = 0; i < paths.count && !binary->file.elf; i++) {
		const char *wrong;

		if (!(paths.all[i] ? elf_file_open(&binary->file, paths.all[i])
		                   : elf_file_open_own_vdso(&binary->file)))
			continue;
		wrong = try_file(binaries, binary, &id);
		if (wrong)
			elf_file_close(&binary->file);
		doubt = doubt ? doubt : wrong;
	}
	free_paths(&paths);
	if (binary->file.elf || binary->kind == BINARY_KERNEL || binary->kind == BINARY_MODULE)
		return;
	if (doubt)
		note("%s is not the recorded binary (%s), so it is not used", binary->path, doubt);
	else
		note("%s%s is missing, or is no ELF file", root_of(binaries), binary->path);
}

const struct elf_file *binary_file(struct binaries *binaries, struct binary *binary)
{
	if (!binary->searched && binary->kind != BINARY_GENERATED &&
	    binary->kind < BINARY_KERNEL_SYMBOL)
		search(binaries, binary);
	binary->searched = true;
	return binary->file.elf ? &binary->file : NULL;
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

static void search_debug(struct binaries *binaries, struct binary *binary)
{
	const char *root = root_of(binaries);
	int directory = (int)(basename(binary->path) - binary->path);
	struct paths paths = { 0 };
	uint32_t checksum;
	const char *link = elf_file_debug_link(&binary->file, &checksum);

	add_by_build_id(&paths, root, DEBUG_ROOT, &binary->file.build_id, ".debug");
	add_cached(&paths, binaries, &binary->file.build_id, "/debug");
	if (link) {
		add_path(&paths, format_string("%s%.*s%s", root, directory, binary->path, link));
		add_path(&paths,
		         format_string("%s%.*s.debug/%s", root, directory, binary->path, link));
		add_path(&paths, format_string("%s" DEBUG_ROOT "%.*s%s", root, directory,
		                               binary->path, link));
	}
	add_path(&paths, format_string("%s" DEBUG_ROOT "%s.debug", root, binary->path));
	add_path(&paths, format_string("%s" DEBUG_ROOT "%s", root, binary->path));
	/* The cache may have the binary as it was before it was stripped. */
	add_cached(&paths, binaries, &binary->file.build_id, "/elf");
	for (size_t i = 0; i < paths.count && !binary->debug.elf; i++)
		if (elf_file_open(&binary->debug, paths.all[i]) &&
		    !is_debug_file_of(&binary->debug, &binary->file))
			elf_file_close(&binary->debug);
	free_paths(&paths);
}

const struct elf_file *binary_debug_file(struct binaries *binaries, struct binary *binary)
{
	if (!binary->debug_searched && binary_file(binaries, binary))
		search_debug(binaries, binary);
	binary->debug_searched = true;
	return binary->debug.elf ? &binary->debug : NULL;
}
