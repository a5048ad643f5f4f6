#include "symbols/file_image.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"
#include "symbols/opening.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IMAGE_BLOCK = 16384, HEAD_SIZE = 4096 };

static struct file_image *image_new(size_t size)
{
	struct file_image *image = alloc_zeroed(1, sizeof(*image));

	image->data = mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (image->data == MAP_FAILED)
		out_of_memory();
	image->size = size;
	image->fd = -1;
	pthread_mutex_init(&image->lock, NULL);
	return image;
}

static void learn_age(struct file_image *image, int fd)
{
	long generation = 0;
#ifdef STATX_BTIME
	struct statx more;

	if (!statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &more) && more.stx_mask & STATX_BTIME)
		image->created = nanoseconds_of(
			(struct timespec){ more.stx_btime.tv_sec, more.stx_btime.tv_nsec });
#endif
	/* ioctl() takes the request as an int in musl, and as a long in glibc. */
	syscall(SYS_ioctl, fd, FS_IOC_GETVERSION, &generation);
	image->generation = (uint32_t)generation;
}

/*
 * An open file can still be read once it is deleted, as a rebuild does. But there may be more
 * binaries than descriptors, so past half of those a file is opened anew for each fetch.
 */
static void keep_or_close(struct file_image *image, int fd)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)fd < limit.rlim_cur / 2)
		image->fd = fd;
	else if (fd >= 0)
		close(fd);
}

static struct bytes read_head(int fd, uint8_t head[HEAD_SIZE])
{
	ssize_t got = pread(fd, head, HEAD_SIZE, 0);

	return bytes_at(head, got > 0 ? (size_t)got : 0);
}

struct file_image *file_image_open(const char *path, struct bytes magic)
{
	int fd = open_if_present(path);
	uint8_t storage[HEAD_SIZE];
	struct file_image *image;
	struct stat status;
	struct bytes head;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) || !bytes_start_with(head = read_head(fd, storage), magic)) {
		close(fd);
		return NULL;
	}
	image = image_new((size_t)status.st_size);
	image->status = status;
	image->path = copy_string(path);
	image->head_hash = hash_bytes(head);
	image->fetched = alloc_zeroed(image->size / IMAGE_BLOCK + 1, sizeof(bool));
	learn_age(image, fd);
	keep_or_close(image, fd);
	return image;
}

struct file_image *file_image_copy(struct bytes contents)
{
	struct file_image *image = image_new(contents.size);

	if (contents.size)
		memcpy(image->data, contents.data, contents.size);
	image->status.st_size = (off_t)contents.size;
	return image;
}

void file_image_free(struct file_image *image)
{
	if (!image)
		return;
	if (image->fd >= 0)
		close(image->fd);
	munmap(image->data, image->size + 1);
	pthread_mutex_destroy(&image->lock);
	free(image->fetched);
	free(image->path);
	free(image);
}

static bool is_unchanged(const struct file_image *image, int fd)
{
	const struct stat *then = &image->status;
	uint8_t head[HEAD_SIZE];
	struct stat now;

	if (fstat(fd, &now) || now.st_ino != then->st_ino || now.st_size != then->st_size ||
	    nanoseconds_of(now.st_mtim) != nanoseconds_of(then->st_mtim))
		return false;
	/* `cp -p` may put the old time back. Renaming changes ctime too, but not the build id. */
	return nanoseconds_of(now.st_ctim) == nanoseconds_of(then->st_ctim) ||
	       hash_bytes(read_head(fd, head)) == image->head_hash;
}

/* A write changes the file's time before its bytes, so checking afterwards is enough. */
static bool read_blocks(struct file_image *image, size_t first, size_t end)
{
	size_t offset = first * IMAGE_BLOCK;
	size_t size = MIN(end * IMAGE_BLOCK, image->size) - offset;
	int fd = image->fd >= 0 ? image->fd : open_if_present(image->path);
	bool read;

	expect_to_fill(image->data + offset, size);
	read = fd >= 0 && !read_fully_at(fd, image->data + offset, size, offset) &&
	       is_unchanged(image, fd);
	if (fd != image->fd)
		close(fd);
	if (read) {
		memset(image->fetched + first, true, end - first);
		return true;
	}
	memset(image->data + offset, 0, size);
	image->changed = true;
	note("%s changed while it was in use, so the rest of it is not used", image->path);
	return false;
}

bool file_image_fetch(struct file_image *image, struct bytes part)
{
	size_t offset = (uintptr_t)part.data - (uintptr_t)image->data;
	bool whole = true;
	size_t last;

	if (!image->fetched || !part.size || offset >= image->size)
		return true;
	last = (offset + MIN(part.size, image->size - offset) - 1) / IMAGE_BLOCK;
	pthread_mutex_lock(&image->lock);
	for (size_t first = offset / IMAGE_BLOCK, end; whole && first <= last; first = end + 1) {
		for (end = first; end <= last && !image->fetched[end];)
			end++;
		whole = end == first || (!image->changed && read_blocks(image, first, end));
	}
	pthread_mutex_unlock(&image->lock);
	return whole;
}

struct bytes file_image_read(struct file_image *image, uint64_t offset, uint64_t size)
{
	struct bytes part = bytes_from(bytes_at(image->data, image->size), offset);

	part.size = MIN(part.size, size);
	return file_image_fetch(image, part) ? part : bytes_at(part.data, 0);
}

void file_image_renew(struct file_image *image, const struct file_image *twin)
{
	if (!image->fetched || !twin->fetched || image->size != twin->size ||
	    image->head_hash != twin->head_hash)
		return;
	pthread_mutex_lock(&image->lock);
	if (image->changed || !is_unchanged(image, image->fd)) {
		if (image->fd >= 0)
			close(image->fd);
		image->fd = -1;
		keep_or_close(image, fcntl(twin->fd, F_DUPFD_CLOEXEC, 0));
		replace_string(&image->path, copy_string(twin->path));
		image->status = twin->status;
		image->changed = false;
	}
	pthread_mutex_unlock(&image->lock);
}
