#include "symbols/opening.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void stop_if_short_of_resources(void)
{
	if (errno == EMFILE || errno == ENFILE)
		out_of("file descriptors; ulimit -n raises the limit");
	if (errno == ENOMEM)
		out_of_memory();
}

int open_if_present(const char *path)
{
	int fd;

	errno = 0;
	fd = open_regular_file(path);
	if (fd < 0)
		stop_if_short_of_resources();
	return fd;
}

bool read_if_present(const char *path, struct buffer *contents)
{
	size_t before = contents->size;
	int fd = open_if_present(path);
	struct stat status;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status) && (size_t)status.st_size > MIB)
		expect_to_fill(buffer_room(contents, (size_t)status.st_size + MIB),
		               (size_t)status.st_size);
	if (read_to_end(fd, contents)) {
		stop_if_short_of_resources();
		contents->size = before;
	}
	close(fd);
	return contents->size > before;
}
