#include "stream/in/splicer.h"

#include "base/memory.h"

#include <fcntl.h>
#include <unistd.h>

static bool open_echo(struct echo *echo)
{
	if (echo->is_open)
		return true;
	echo->drain = open("/dev/null", O_WRONLY | O_CLOEXEC);
	echo->is_open = echo->drain >= 0 && !pipe2(echo->pipe, O_CLOEXEC);
	if (echo->is_open)
		fcntl(echo->pipe[1], F_SETPIPE_SZ, SOURCE_BLOCK_SIZE);
	else if (echo->drain >= 0)
		close(echo->drain);
	return echo->is_open;
}

void echo_close(struct source *source)
{
	struct echo *echo = &source->echo;

	if (echo->is_open) {
		close(echo->pipe[0]);
		close(echo->pipe[1]);
		close(echo->drain);
	}
	*echo = (struct echo){ 0 };
}

/* Gives how many bytes it moved. What is left is then written in the ordinary way. */
static size_t move(int from, off_t *offset, int to, size_t size)
{
	size_t moved = 0;
	ssize_t step;

	while (moved < size && (step = splice(from, offset, to, NULL, size - moved, 0)) > 0)
		moved += (size_t)step;
	return moved;
}

static bool skip_to(struct echo *echo, uint64_t offset)
{
	echo->start += move(echo->pipe[0], NULL, echo->drain, offset - echo->start);
	return echo->start == offset;
}

size_t echo_prepare(struct source *source, uint64_t offset, size_t size)
{
	struct echo *echo = &source->echo;
	ssize_t teed = 0;

	if (!skip_to(echo, echo->end))
		echo_close(source);
	/* A tool that changes what it reads would tee for nothing. */
	if (echo->was_wanted && open_echo(echo))
		teed = tee(source->fd, echo->pipe[1], size, SPLICE_F_NONBLOCK);
	teed = MAX(teed, 0);
	echo->was_wanted = false;
	echo->start = offset;
	echo->end = offset + (size_t)teed;
	return teed ? (size_t)teed : size;
}

static int write_through_pipe(struct echo *echo, struct bytes bytes, uint64_t offset, int pipe)
{
	/* A record's start may have come with the block before. */
	size_t done = MIN(bytes.size, echo->start - MIN(echo->start, offset));

	echo->was_wanted = true;
	if (done == bytes.size || offset + bytes.size > echo->end)
		return write_fully(pipe, bytes);
	if (write_fully(pipe, bytes_at(bytes.data, done)))
		return -1;
	if (skip_to(echo, offset + done)) {
		done += move(echo->pipe[0], NULL, pipe, bytes.size - done);
		echo->start = offset + done;
	}
	return write_fully(pipe, bytes_from(bytes, done));
}

int echo_write(struct source *source, struct bytes bytes, int pipe)
{
	uintptr_t at = (uintptr_t)bytes.data;
	uintptr_t window = (uintptr_t)source->window.data;
	uint64_t offset = source->offset + at - window;
	off_t in_file = (off_t)(source->file_start + offset);

	if (at < (uintptr_t)source->memory || at + bytes.size > window + source->window.size)
		return write_fully(pipe, bytes);
	if (!source->regular)
		return write_through_pipe(&source->echo, bytes, offset, pipe);
	return write_fully(pipe, bytes_from(bytes, move(source->fd, &in_file, pipe, bytes.size)));
}
