#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

int write_fully(int fd, struct bytes bytes)
{
	while (bytes.size) {
		ssize_t written = write(fd, bytes.data, bytes.size);

		if (written >= 0)
			bytes = bytes_from(bytes, (size_t)written);
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

int write_fully_at(int fd, struct bytes bytes, uint64_t offset)
{
	while (bytes.size) {
		ssize_t written = pwrite(fd, bytes.data, bytes.size, (off_t)offset);

		if (written < 0)
			return -1;
		bytes = bytes_from(bytes, (size_t)written);
		offset += (size_t)written;
	}
	return 0;
}

int read_fully_at(int fd, void *to, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (char *)to + done, size - done, (off_t)(offset + done));

		if (got == 0)
			errno = ENODATA;
		if (got <= 0)
			return -1;
		done += (size_t)got;
	}
	return 0;
}

int read_to_end(int fd, struct buffer *contents)
{
	const size_t step = 64 * KIB;
	ssize_t got;

	while ((got = read(fd, buffer_room(contents, step), step)) > 0)
		contents->size += (size_t)got;
	return got < 0 ? -1 : 0;
}

int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash + 1 - path) : 0;
}

int open_regular_file(const char *path)
{
	struct stat status;
	int fd;

	/* Opening a device can act on it, so look before as well as after. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd >= 0 && (fstat(fd, &status) || !S_ISREG(status.st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

int read_regular_file(const char *path, struct buffer *contents)
{
	int fd = open_regular_file(path);
	int status;

	if (fd < 0)
		return -1;
	status = read_to_end(fd, contents);
	close(fd);
	return status;
}

const char *temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

int fail_in_temporary_directory(void)
{
	return fail("cannot use a temporary file in %s: %s; set TMPDIR to another directory",
	            temporary_directory(), strerror(errno));
}

int open_temporary_file(void)
{
	char *path = format_string("%s/perfpipe.XXXXXX", temporary_directory());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		fail_in_temporary_directory();
	else
		unlink(path);
	free(path);
	return fd;
}

int spool_append(struct spool *spool, struct bytes bytes)
{
	if (!bytes.size)
		return 0;
	if (!spool->size && (spool->fd = open_temporary_file()) < 0)
		return -1;
	if (write_fully_at(spool->fd, bytes, spool->size)) {
		fail_in_temporary_directory();
		if (!spool->size)
			close(spool->fd);
		return -1;
	}
	spool->size += bytes.size;
	return 0;
}

int spool_read(const struct spool *spool, void *to, size_t size, uint64_t offset)
{
	return read_fully_at(spool->fd, to, size, offset) ? fail_in_temporary_directory() : 0;
}

void spool_discard(const struct spool *spool, uint64_t offset, size_t size)
{
	fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
	          (off_t)size);
}

void spool_free(struct spool *spool)
{
	if (spool->size)
		close(spool->fd);
	spool->size = 0;
}
