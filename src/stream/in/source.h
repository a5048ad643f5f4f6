/* A file or pipe, read in large blocks through a window. Failures use fail(). */
#pragma once

#include "base/file.h"

enum {
	SOURCE_WINDOW_MAX = 256 * 1024,
	SOURCE_BLOCK_SIZE = 256 * 1024,      /* small enough to stay in the cache */
	SOURCE_SMALL_BLOCK_SIZE = 64 * 1024, /* for each of many sources */
};

/* See echo.h. The pipe holds the input's bytes from `start` to `end`. */
struct echo {
	bool was_wanted;
	bool is_open;
	int pipe[2];
	int drain;
	uint64_t start;
	uint64_t end;
};

struct source {
	char *name;
	int fd;
	bool regular;
	uint64_t file_start; /* where a regular file's descriptor stood */
	uint64_t file_size;  /* from there */

	size_t block_size;
	uint8_t *memory;
	struct bytes window; /* read, and not yet consumed */
	uint64_t offset;     /* of the window */
	uint64_t limit;      /* where to pretend that the input ends */

	/* What was taken from a pipe ahead of its turn, or is to be read again. */
	struct spool backlog;
	uint64_t backlog_offset;
	bool keep_backlog;
	bool pipe_ended;
	struct echo echo;

	/* Called when a pipe is empty. It returns when there may be more. */
	int (*wait)(void *context, struct source *source);
	void *wait_context;
};

/* "-" is standard input. A FIFO opens at once, whether or not it has a writer yet. */
int source_open(struct source *source, const char *path);
void source_close(struct source *source);

/* Adds to the window. Gives 1, or 0 at the end. */
int source_fill(struct source *source);

/* Makes the window `size` bytes long, or as long as the input allows. */
int source_need(struct source *source, size_t size);

static inline void source_consume(struct source *source, size_t size)
{
	source->window = bytes_from(source->window, size);
	source->offset += size;
}

/* Gives `end`, or the input's length if that is less. All before it can then be read at once. */
int source_reach(struct source *source, uint64_t end, uint64_t *reached);

/* From here on, nothing read is forgotten, so that these two can go back. */
int source_remember(struct source *source);
int source_read_at(struct source *source, uint64_t offset, size_t size, struct buffer *to);
void source_seek(struct source *source, uint64_t offset, uint64_t limit);

/* Moves what a ready pipe holds to the backlog, so that its writer need not wait. */
int source_absorb(struct source *source);
