#include "stream/in/source.h"

#include "base/memory.h"
#include "stream/in/prefetcher.h"
#include "stream/in/read_ahead.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* The end of a file is copied. That pushes lent pages out of our pipe, and of those behind it. */
enum { UNLENT_TAIL_SIZE = 2 * MIB };

/* A thread pays for itself on a stretch this long, and not amid seeks. */
enum { PREFETCH_BLOCKS_MIN = 32, PREFETCH_AFTER_BLOCKS = 8 };

static int fail_reading(const struct source *source)
{
	return fail("%s: %s", source->name, strerror(errno));
}

int source_open(struct source *source, const char *path)
{
	bool standard = strcmp(path, "-") == 0;
	struct stat status;

	*source = (struct source){
		.name = copy_string(standard ? "stdin" : path),
		.fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
		.limit = UINT64_MAX,
		.block_size = SOURCE_BLOCK_SIZE,
	};
	if (source->fd < 0 || fstat(source->fd, &status))
		return fail_reading(source);
	source->regular = S_ISREG(status.st_mode);
	if (source->regular) {
		off_t start = lseek(source->fd, 0, SEEK_CUR);

		source->file_start = (uint64_t)MAX(start, 0);
		source->file_size = (uint64_t)MAX(status.st_size - start, 0);
		source->modified = status.st_mtim;
	}
	return 0;
}

void source_close(struct source *source)
{
	read_ahead_free(source->ahead);
	prefetcher_free(source->prefetcher);
	if (source->name && source->fd > STDIN_FILENO)
		close(source->fd);
	splicer_close(&source->splicer);
	spool_free(&source->backlog);
	free(source->memory);
	free(source->cut_short);
	free(source->name);
}

static uint64_t backlog_end(const struct source *source)
{
	return source->backlog_offset + source->backlog.size;
}

int source_pipe(const struct source *source)
{
	return source->ahead ? read_ahead_fd(source->ahead) : source->fd;
}

int source_go_live(struct source *source)
{
	if (source->regular || source->pipe_ended || source->ahead || !source->read_ahead_limit)
		return 0;
	source->ahead =
		read_ahead_start(source->fd, source->name, source->read_ahead_limit, source->stop);
	return source->ahead ? 0 : -1;
}

/* One of our tools reads ahead for the whole pipeline, and has sized the pipe itself. */
static void meet_writer(struct source *source)
{
	if (fcntl(source->fd, F_GETPIPE_SZ) == OWN_PIPE_SIZE)
		source->read_ahead_limit = 0;
	else if (source->block_size == SOURCE_BLOCK_SIZE)
		fcntl(source->fd, F_SETPIPE_SZ, LARGEST_PIPE_SIZE);
}

/* A FIFO that nobody has opened for writing never gets ready, but it reads as ended. */
static bool awaits_writer_in_vain(struct source *source)
{
	if (!stop_reached(source->stop, STOP_AFTER_DRAIN) || source->was_probed || source->received)
		return false;
	source->was_probed = true;
	return fcntl(source->fd, F_GETFL) & O_NONBLOCK;
}

static void stop_reading(struct source *source)
{
	replace_string(
		&source->cut_short,
		copy_string("a second signal stopped the reading; what had been read is kept"));
	source->pipe_ended = true;
}

/* Returns when there is something to read, or the pipe has ended. */
static int wait_for_pipe(struct source *source)
{
	while (!source->pipe_ended) {
		struct pollfd pipe = { .fd = source_pipe(source), .events = POLLIN };
		bool ready = poll(&pipe, 1, 0) > 0;

		if (!source->ahead && pipe.revents != POLLHUP &&
		    stop_reached(source->stop, STOP_READING))
			stop_reading(source);
		else if (ready || awaits_writer_in_vain(source))
			break;
		else if (source->wait(source->wait_context, source))
			return -1;
	}
	return 0;
}

static int end_pipe(struct source *source)
{
	int outcome = source->ahead ? read_ahead_outcome(source->ahead) : 0;

	source->pipe_ended = true;
	if (outcome > 0)
		stop_reading(source);
	return outcome < 0 ? fail_reading(source) : 0;
}

static ssize_t read_pipe(struct source *source, uint8_t *to, size_t size)
{
	ssize_t got;

	if (source->pipe_ended)
		return 0;
	got = read(source_pipe(source), to, size);
	if (got < 0)
		return errno == EAGAIN || errno == EINTR ? 0 : fail_reading(source);
	if (!got)
		return end_pipe(source);
	if (!source->received)
		meet_writer(source);
	source->received += (size_t)got;
	return got;
}

/* A backlog starts with the window, so that it can stand in for it. */
static int start_backlog(struct source *source)
{
	if (source->regular || source->backlog.size)
		return 0;
	source->backlog_offset = source->offset;
	return spool_append(&source->backlog, source->window);
}

int source_absorb(struct source *source)
{
	uint8_t block[SOURCE_SMALL_BLOCK_SIZE];
	ssize_t got = read_pipe(source, block, sizeof(block));

	if (got <= 0)
		return (int)got;
	if (start_backlog(source) || spool_append(&source->backlog, bytes_at(block, (size_t)got))) {
		source->cut_short = format_string("%s: %s", source->name, error_message());
		source->pipe_ended = true;
	}
	return 0;
}

int source_reach(struct source *source, uint64_t end, uint64_t *reached)
{
	uint64_t have = source->offset + source->window.size;

	while (!source->regular && MAX(have, backlog_end(source)) < end && !source->pipe_ended)
		if (wait_for_pipe(source) || source_absorb(source))
			return -1;
	have = source->regular ? source->file_size : MAX(have, backlog_end(source));
	*reached = MIN(have, end);
	return 0;
}

static ssize_t read_next(struct source *source, uint8_t *to, size_t size, uint64_t offset)
{
	ssize_t got = 0;
	uint64_t reached;

	if (source->regular) {
		got = pread(source->fd, to, size, (off_t)(source->file_start + offset));
		return got < 0 ? fail_reading(source) : got;
	}
	if (source->keep_backlog && source_reach(source, offset + 1, &reached))
		return -1;
	if (offset < backlog_end(source)) {
		size = MIN(size, backlog_end(source) - offset);
		offset -= source->backlog_offset;
		return spool_read(&source->backlog, to, size, offset) ? -1 : (ssize_t)size;
	}
	if (!source->keep_backlog)
		spool_free(&source->backlog);
	while (!got && !source->pipe_ended) {
		if (wait_for_pipe(source))
			return -1;
		got = read_pipe(source, to,
		                splicer_tee(&source->splicer, source_pipe(source), offset, size));
	}
	return got;
}

static void start_prefetching(struct source *source, uint64_t next)
{
	uint64_t end = MIN(source->limit, source->file_size);
	struct prefetch_plan plan = {
		.fd = source->fd,
		.start = source->file_start + next,
		.block_count = (end - MIN(end, next)) / source->block_size,
		.block_size = source->block_size,
		.room = SOURCE_WINDOW_MAX,
	};

	if (plan.block_count >= PREFETCH_BLOCKS_MIN)
		source->prefetcher = prefetcher_start(plan);
	source->prefetch_offset = next;
}

/* The whole block at `next`, or NULL if it is still to be read. */
static uint8_t *prefetched_block(struct source *source, uint64_t next)
{
	if (!source->may_prefetch)
		return NULL;
	if (source->blocks_in_a_row++ == PREFETCH_AFTER_BLOCKS)
		start_prefetching(source, next);
	if (!source->prefetcher || next != source->prefetch_offset ||
	    source->limit - next < source->block_size)
		return NULL;
	source->prefetch_offset += source->block_size;
	return prefetcher_next(source->prefetcher);
}

static void move_window(struct source *source, uint8_t *to)
{
	if (source->window.size && source->window.data != to)
		memmove(to, source->window.data, source->window.size);
	source->window.data = source->window_base = to;
}

int source_fill(struct source *source)
{
	size_t kept = source->window.size;
	uint64_t next = source->offset + kept;
	uint8_t *block;
	ssize_t got;

	if (next >= source->limit)
		return 0;
	if (stop_check(source->stop))
		return -1;
	block = prefetched_block(source, next);
	if (block) {
		move_window(source, block - kept);
		source->window.size += source->block_size;
		return 1;
	}
	if (!source->memory)
		source->memory = alloc_resize(NULL, SOURCE_WINDOW_MAX + source->block_size, 1);
	move_window(source, source->memory);
	got = read_next(source, source->memory + kept,
	                MIN(source->block_size, source->limit - next), next);
	if (got <= 0)
		return (int)got;
	source->window.size += (size_t)got;
	return 1;
}

int source_need(struct source *source, size_t size)
{
	int status = 1;

	while (source->window.size < size && status > 0)
		status = source_fill(source);
	return MIN(status, 0);
}

int source_remember(struct source *source)
{
	source->keep_backlog = true;
	return start_backlog(source);
}

int source_read_at(struct source *source, uint64_t offset, size_t size, struct buffer *to)
{
	uint8_t *start;

	to->size = 0;
	start = buffer_extend(to, size);
	if (!source->regular)
		return spool_read(&source->backlog, start, size, offset - source->backlog_offset);
	return read_fully_at(source->fd, start, size, source->file_start + offset)
	               ? fail_reading(source)
	               : 0;
}

void source_seek(struct source *source, uint64_t offset, uint64_t limit)
{
	prefetcher_free(source->prefetcher);
	source->prefetcher = NULL;
	source->blocks_in_a_row = 0;
	source->window = bytes_at(source->memory, 0);
	source->window_base = source->memory;
	source->offset = offset;
	source->limit = limit;
}

int source_lend(struct source *source, struct bytes bytes, int pipe, bool *lent)
{
	uintptr_t at = (uintptr_t)bytes.data;
	uintptr_t window = (uintptr_t)source->window.data;
	uint64_t offset = source->offset + at - window;

	if (at < (uintptr_t)source->window_base || at + bytes.size > window + source->window.size)
		return write_fully(pipe, bytes);
	if (!source->regular)
		return splicer_write_teed(&source->splicer, bytes, offset, pipe, lent);
	if (offset + UNLENT_TAIL_SIZE > source->file_size)
		return write_fully(pipe, bytes);
	/* Now the consumer does the copying, and needs the other CPU more. */
	source->may_prefetch = false;
	return splicer_write_from_file(source->fd, bytes, source->file_start + offset, pipe, lent);
}
