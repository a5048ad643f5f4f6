#include "symbols/jit/growing_file.h"

#include "base/memory.h"
#include "base/table.h"
#include "symbols/opening.h"

#include <unistd.h>

enum { PART_MAX = 1 << 18, TAIL_SIZE = 256 };

static struct bytes read_at(int fd, uint8_t *to, size_t size, uint64_t offset)
{
	ssize_t got = pread(fd, to, size, (off_t)offset);

	return bytes_at(to, got > 0 ? (size_t)got : 0);
}

static uint64_t hash_before(int fd, uint64_t end)
{
	uint8_t tail[TAIL_SIZE];
	size_t size = MIN(end, sizeof(tail));

	return hash_bytes(read_at(fd, tail, size, end - size));
}

static void read_on(struct growing_file *file, int fd, part_taker take, void *context)
{
	uint64_t size = (uint64_t)file->status.st_size;
	uint8_t *storage = alloc_resize(NULL, PART_MAX, 1);

	for (uint64_t step = 1; step && file->offset < size; file->offset += step) {
		struct bytes part =
			read_at(fd, storage, MIN(size - file->offset, PART_MAX), file->offset);

		step = part.size
		               ? take(context, file->offset, part, file->offset + part.size == size)
		               : 0;
	}
	free(storage);
}

bool growing_file_read(struct growing_file *file, const char *path, uint64_t inode, part_taker take,
                       void *context)
{
	int fd = open_if_present(path);
	struct stat status;
	bool found = fd >= 0 && !fstat(fd, &status) && (!inode || status.st_ino == inode);

	if (found) {
		/* The JVM writes its whole map again each time that it is asked to. */
		if (hash_before(fd, (uint64_t)file->status.st_size) != file->tail_hash)
			file->offset = 0;
		file->status = status;
		file->tail_hash = hash_before(fd, (uint64_t)status.st_size);
		if (file->offset < (uint64_t)status.st_size)
			read_on(file, fd, take, context);
	}
	if (fd >= 0)
		close(fd);
	return found;
}
