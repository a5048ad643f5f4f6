/* A plain destination for bytes or text: a stream, or a file to replace. Failures use fail(). */
#pragma once

#include "base/buffer.h"
#include "base/stop.h"
#include "stream/out/replacement.h"

#include <signal.h>

struct source;

struct output {
	char *name;
	int fd;
	struct replacement file; /* its target is NULL for a stream */
	struct buffer pending;
	uint64_t written;

	/* The owner may set these after output_open(). */
	struct bytes unfinished_mark; /* ends the contents unless they are whole */
	const char *repair_advice;    /* ends the note about a broken file */
	struct source *lender;        /* an input whose pages may go to a pipe without a copy */

	bool is_pipe;
	uint64_t lent_until; /* no byte from here on is in a page of the lender */
	volatile sig_atomic_t in_write;
	bool failed; /* a write has, and no more are tried */
	bool consumer_left;
};

enum contents {
	CONTENTS_WHOLE,     /* they replace the file */
	CONTENTS_SHORT,     /* valid but not all: FILE if there is none, or else FILE.partial */
	CONTENTS_BROKEN,    /* always FILE.partial */
	CONTENTS_WORTHLESS, /* no file is left */
};

/*
 * NULL or "-" is standard output. That, a device, a FIFO and a link to an open descriptor are
 * streams; anything else is a file. Free the output even if this fails.
 */
int output_open(struct output *output, const char *path);

/* A nameless file in TMPDIR. */
int output_open_temporary(struct output *output);

static inline bool output_is_file(const struct output *output)
{
	return output->file.target;
}

/* With what is pending. */
static inline uint64_t output_size(const struct output *output)
{
	return output->written + output->pending.size;
}

int output_write(struct output *output, struct bytes bytes);
int output_flush(struct output *output);

/* Flushes, then overwrites earlier bytes. Not for a stream. */
int output_rewrite(struct output *output, struct bytes bytes, uint64_t offset);

/* For text that is added to `pending` directly: writes it once there is enough. */
static inline int output_spill(struct output *output)
{
	return output->pending.size >= 65536 ? output_flush(output) : 0;
}

/* Returns when the consumer has read every lent page, so that the input may change again. */
int output_settle(struct output *output, const struct stop *stop);

/* Writes the rest and closes. If a file's contents are not whole, a note says where they are. */
int output_close(struct output *output, enum contents contents);

/*
 * For a process that is about to die; a signal handler may call it. It marks a stream if that
 * takes no waiting, and gives the name of the partial file if one is left.
 */
const char *output_abandon(const struct output *output);

/* Removes a file that was never closed. */
void output_free(struct output *output);
