/*
 * A length, an ELF file of that length, and then another, all arbitrary. The first one's DWARF is
 * asked about many addresses. The second stands in for its .dwo file, its package and dwz's file.
 */
#include "base/file.h"
#include "harness.h"
#include "symbols/debug_info/debug_info.h"
#include "symbols/demangle.h"

#include <fcntl.h>
#include <unistd.h>

enum { ADDRESS_END = 0x800, ADDRESS_STEP = 3 };

static const char *const names[] = { "a", "a.dwo", "a.dwp", "shared" };

static void put_file(int directory, const char *name, struct bytes contents)
{
	int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	REQUIRE(fd >= 0 && !write_fully(fd, contents));
	close(fd);
}

static void ask_everywhere(struct debug_info *info)
{
	static struct source_frames frames;
	struct buffer text = { 0 };

	for (uint64_t address = 0; address < ADDRESS_END; address += ADDRESS_STEP) {
		debug_info_find(info, address, true, &frames);
		REQUIRE(frames.count <= SOURCE_FRAMES_MAX);
		for (size_t i = 0; i < frames.count; i++) {
			const char *function = frames.all[i].function ? frames.all[i].function : "";

			text.size = 0;
			add_short_name(&text, function);
			REQUIRE(text.size <= strlen(function));
			buffer_add_string(&text, frames.all[i].file ? frames.all[i].file : "");
		}
	}
	buffer_free(&text);
}

static void read_binary(const char *path)
{
	struct debug_paths paths = { .root = "/no/such/root", .binary = path, .debug = path };
	struct debug_info *info;
	struct elf_file file;

	if (!elf_file_open(&file, path))
		return;
	info = debug_info_open(&file, paths);
	if (info)
		ask_everywhere(info);
	debug_info_close(info);
	elf_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = { .rest = bytes_at(data, size) };
	struct bytes binary = cursor_take(&input, cursor_number(&input, 2));
	char path[] = "/dev/shm/fuzz-dwarf.XXXXXX";
	char *binary_path;
	int directory;

	REQUIRE(mkdtemp(path));
	directory = open(path, O_DIRECTORY | O_CLOEXEC);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		put_file(directory, names[i], i ? input.rest : binary);
	binary_path = format_string("%s/%s", path, names[0]);
	read_binary(binary_path);
	free(binary_path);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		unlinkat(directory, names[i], 0);
	close(directory);
	rmdir(path);
	return 0;
}
