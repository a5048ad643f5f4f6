/*
 * A file as it was when we opened it, in memory of our own. Mapping the file would be simpler, but
 * then overwriting it would change what we have checked, and truncating it would kill us.
 *
 * The image holds zeros until a part is fetched, so a large file costs only what is read of it.
 */
#pragma once

#include "base/bytes.h"

#include <pthread.h>
#include <sys/stat.h>

struct file_image {
	uint8_t *data;
	size_t size;

	struct stat status;
	uint64_t created;    /* in nanoseconds since 1970; 0 if the file system does not tell */
	uint32_t generation; /* of the inode; likewise */
	uint64_t head_hash;  /* of its first page */

	/* Private. */
	char *path;
	int fd;
	bool changed;
	bool *fetched; /* by block; NULL if the image is of no file */
	pthread_mutex_t lock;
};

/* NULL unless the path is a regular file that starts with `magic`. */
struct file_image *file_image_open(const char *path, struct bytes magic);
struct file_image *file_image_copy(struct bytes contents) __attribute__((returns_nonnull));
void file_image_free(struct file_image *image);

/*
 * Fills in `part`, which lies in the image or else needs nothing. Any thread may call it.
 * False, with a note the first time, if the file has changed before all of the part was read.
 */
bool file_image_fetch(struct file_image *image, struct bytes part);

/* Up to `size` bytes, fetched. Empty if that fails. */
struct bytes file_image_read(struct file_image *image, uint64_t offset, uint64_t size);

/* If the image's file has changed or gone, reads on from the file of `twin`, an equal one. */
void file_image_renew(struct file_image *image, const struct file_image *twin);

static inline uint64_t nanoseconds_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}
