#include "stream/in/splicer.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <unistd.h>

enum { SIDE_PIPE_SIZE = 256 * KIB };

static bool open_side_pipe(struct splicer *splicer)
{
	if (splicer->is_open)
		return true;
	splicer->drain = open("/dev/null", O_WRONLY | O_CLOEXEC);
	splicer->is_open = splicer->drain >= 0 && !pipe2(splicer->side, O_CLOEXEC);
	if (splicer->is_open)
		fcntl(splicer->side[1], F_SETPIPE_SZ, SIDE_PIPE_SIZE);
	else if (splicer->drain >= 0)
		close(splicer->drain);
	return splicer->is_open;
}

void splicer_close(struct splicer *splicer)
{
	if (splicer->is_open) {
		close(splicer->side[0]);
		close(splicer->side[1]);
		close(splicer->drain);
	}
	*splicer = (struct splicer){ 0 };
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

static bool skip_to(struct splicer *splicer, uint64_t offset)
{
	splicer->start += move(splicer->side[0], NULL, splicer->drain, offset - splicer->start);
	return splicer->start == offset;
}

size_t splicer_tee(struct splicer *splicer, int from, uint64_t offset, size_t size)
{
	ssize_t teed = 0;

	if (!skip_to(splicer, splicer->end))
		splicer_close(splicer);
	/* A tool that changes what it reads would tee for nothing. */
	if (splicer->was_wanted && open_side_pipe(splicer))
		teed = tee(from, splicer->side[1], size, SPLICE_F_NONBLOCK);
	teed = MAX(teed, 0);
	splicer->was_wanted = false;
	splicer->start = offset;
	splicer->end = offset + (size_t)teed;
	return teed ? (size_t)teed : size;
}

int splicer_write_teed(struct splicer *splicer, struct bytes bytes, uint64_t offset, int pipe,
                       bool *spliced)
{
	/* A record's start may have come with the block before. */
	size_t done = MIN(bytes.size, splicer->start - MIN(splicer->start, offset));

	splicer->was_wanted = true;
	if (done == bytes.size || offset + bytes.size > splicer->end)
		return write_fully(pipe, bytes);
	if (write_fully(pipe, bytes_at(bytes.data, done)))
		return -1;
	if (skip_to(splicer, offset + done)) {
		done += move(splicer->side[0], NULL, pipe, bytes.size - done);
		splicer->start = offset + done;
		*spliced = true;
	}
	return write_fully(pipe, bytes_from(bytes, done));
}

int splicer_write_from_file(int file, struct bytes bytes, uint64_t offset, int pipe, bool *spliced)
{
	size_t done = move(file, &(off_t){ (off_t)offset }, pipe, bytes.size);

	*spliced = done;
	return write_fully(pipe, bytes_from(bytes, done));
}
