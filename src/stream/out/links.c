#include "stream/out/links.h"

#include "base/file.h"
#include "base/memory.h"

#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LINKS_MAX = 40 }; /* as in the kernel */

static bool is_own_descriptor_list(const char *directory)
{
	struct stat own;
	struct stat other;

	return !stat("/proc/self/fd", &own) && !stat(directory, &other) &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

/* The text of a link in /proc only describes the open file, and must not be followed. */
static void check_for_descriptor(struct link_end *end)
{
	int length = directory_length(end->path);
	char *directory = format_string("%.*s.", length, end->path);
	struct statfs system;

	end->is_descriptor = !statfs(directory, &system) && system.f_type == PROC_SUPER_MAGIC;
	if (end->is_descriptor && is_own_descriptor_list(directory))
		end->own_fd = (int)strtol(end->path + length, NULL, 10);
	free(directory);
}

struct link_end follow_links(const char *path)
{
	struct link_end end = { .path = copy_string(path), .own_fd = -1 };
	char text[PATH_MAX];

	for (int i = 0; i < LINKS_MAX; i++) {
		ssize_t length = readlink(end.path, text, sizeof(text));

		if (length <= 0)
			break;
		check_for_descriptor(&end);
		if (end.is_descriptor)
			break;
		replace_string(&end.path,
		               format_string("%.*s%.*s",
		                             *text == '/' ? 0 : directory_length(end.path),
		                             end.path, (int)length, text));
	}
	return end;
}
