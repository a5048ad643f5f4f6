/* A file or pipe, read in large blocks through a window. Failures use fail(). */
#pragma once

#include "base/file.h"
#include "base/stop.h"
#include "stream/in/splicer.h"

#include <time.h>

enum {
	SOURCE_WINDOW_MAX = 256 * 1024,
	SOURCE_BLOCK_SIZE = 256 * 1024,      /* small enough to stay in the cache */
	SOURCE_SMALL_BLOCK_SIZE = 64 * 1024, /* for each of many sources */
};

struct source {
	char *name;
	int fd;
	bool regular;
	uint64_t file_start; /* where a regular file's descriptor stood */
	uint64_t file_size;  /* from there */
	struct timespec modified;
	const struct stop *stop;

	size_t block_size;
	uint8_t *memory;
	const uint8_t *window_base; /* from here to the window lies the input just before it */
	struct bytes window;        /* read, and not yet consumed */
	uint64_t offset;            /* of the window */
	uint64_t limit;             /* where to pretend that the input ends */

	/* A long stretch of a file is read on a second thread, if the owner allows that. */
	bool may_prefetch;
	uint64_t blocks_in_a_row; /* since the last seek */
	struct prefetcher *prefetcher;
	uint64_t prefetch_offset; /* of its next block */

	/* What was taken from a pipe ahead of its turn, or is to be read again. */
	struct spool backlog;
	uint64_t backlog_offset;
	bool keep_backlog;
	bool pipe_ended;
	char *cut_short; /* why we took the pipe for ended before it was; or NULL */
	bool was_probed; /* for a writer, after a request to stop */
	struct splicer splicer;

	uint64_t received;         /* from a pipe, in all */
	uint64_t paused_ns;        /* see stream/liveness.h */
	uint64_t read_ahead_limit; /* 0 if the writer may always be made to wait */
	struct read_ahead *ahead;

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

/*
 * Moves what a ready pipe holds to the backlog, so that its writer need not wait.
 * If the backlog can take no more, the input is cut short there.
 */
int source_absorb(struct source *source);

/* The descriptor to wait for. */
int source_pipe(const struct source *source);

/* The pipe's writer is a recorder: from now on it is not made to wait. */
int source_go_live(struct source *source);

/*
 * Writes `bytes` to a pipe as write_fully() would. Where they lie in the window, the pipe may get
 * the input's own pages, which sets `*lent`. Such pages change if a file that they belong to does.
 */
int source_lend(struct source *source, struct bytes bytes, int pipe, bool *lent);
