/* Where a tool's bytes go. Failures use fail(). */
#pragma once

#include "base/buffer.h"

struct output {
	char *name;
	int fd;
	char *temporary; /* set while a regular file is being made, beside `target` */
	char *target;
	struct buffer pending;
	uint64_t size; /* with what is pending */
	bool reader_left;
	bool is_pipe;
	struct source *echoed; /* the sole input, if its bytes may go out without a copy */
};

/* NULL or "-" is standard output. A device or FIFO is written to; anything else is replaced. */
int output_open(struct output *output, const char *path);

/* A nameless file in TMPDIR. */
int output_open_temporary(struct output *output);

int output_write(struct output *output, struct bytes bytes);
int output_flush(struct output *output);

/* For text that is added to `pending` directly: writes it once there is enough. */
static inline int output_spill(struct output *output)
{
	return output->pending.size >= 65536 ? output_flush(output) : 0;
}

/* Writes the rest, closes, and renames a new file into place. */
int output_commit(struct output *output);

/* Removes a new file that was not committed. */
void output_free(struct output *output);
