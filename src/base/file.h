/* Whole reads and writes on descriptors. On failure these return -1 and leave errno. */
#pragma once

#include "base/buffer.h"

int write_fully(int fd, struct bytes bytes);
int write_fully_at(int fd, struct bytes bytes, uint64_t offset);
int read_fully_at(int fd, void *to, size_t size, uint64_t offset);
int read_to_end(int fd, struct buffer *contents);

/* Opens a path that a recording names, but never a device or a FIFO. */
int open_regular_file(const char *path);
int read_regular_file(const char *path, struct buffer *contents);

/* Bytes that wait in a nameless file in TMPDIR. Zeroed, it is empty; failures use fail(). */
struct spool {
	int fd;
	uint64_t size;
};

int spool_append(struct spool *spool, struct bytes bytes);
int spool_read(const struct spool *spool, void *to, size_t size, uint64_t offset);
/* Gives the disk space of a part that is no longer needed back, where the file system can. */
void spool_discard(const struct spool *spool, uint64_t offset, size_t size);
void spool_free(struct spool *spool);

/* A nameless file in TMPDIR, or -1 through fail(). */
int open_temporary_file(void);
