/* Whole reads and writes on descriptors. On failure these return -1 and leave errno. */
#pragma once

#include "base/buffer.h"

enum {
	LARGEST_PIPE_SIZE = 1024 * 1024, /* that an ordinary user may ask for */
	/*
	 * Of the pipes that we write. The rest is a reserve for ending a stream at once, and the
	 * size tells the next tool that the writer is one of ours.
	 */
	OWN_PIPE_SIZE = LARGEST_PIPE_SIZE / 2,
};

int write_fully(int fd, struct bytes bytes);
int write_fully_at(int fd, struct bytes bytes, uint64_t offset);
int read_fully_at(int fd, void *to, size_t size, uint64_t offset);
int read_to_end(int fd, struct buffer *contents);

/* The length of a path's directory part, with the slash. */
int directory_length(const char *path);

/* Opens a path that a recording names, but never a device or a FIFO. */
int open_regular_file(const char *path);
int read_regular_file(const char *path, struct buffer *contents);

/* Bytes that wait in a nameless file in TMPDIR. Zeroed, it is empty; failures use fail(). */
struct spool {
	int fd;
	uint64_t size;
};

/* If it fails, the spool is as it was. */
int spool_append(struct spool *spool, struct bytes bytes);
int spool_read(const struct spool *spool, void *to, size_t size, uint64_t offset);
/* Gives the disk space of a part that is no longer needed back, where the file system can. */
void spool_discard(const struct spool *spool, uint64_t offset, size_t size);
void spool_free(struct spool *spool);

/* A nameless file in TMPDIR, or -1 through fail(). */
int open_temporary_file(void);

const char *temporary_directory(void);
/* Says that errno is what went wrong there. Gives -1. */
int fail_in_temporary_directory(void);
