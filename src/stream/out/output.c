#include "stream/out/output.h"

#include "base/file.h"
#include "base/memory.h"
#include "stream/in/source.h"
#include "stream/out/links.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIRECT_SIZE = 16 * KIB, FIRST_NAP_NS = 20000, LONGEST_NAP_NS = 20000000 };

static int fail_writing(struct output *output)
{
	output->failed = true;
	output->consumer_left = errno == EPIPE;
	return fail("%s: %s", output->name, strerror(errno));
}

static int open_named(struct output *output, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);
	struct link_end end;

	if (!exists && errno != ENOENT)
		return fail_writing(output);
	end = follow_links(path);
	if (!end.is_descriptor && (!exists || S_ISREG(status.st_mode))) {
		output->fd = replacement_open(&output->file, end.path);
	} else {
		output->fd = end.own_fd >= 0
		                     ? fcntl(end.own_fd, F_DUPFD_CLOEXEC, 0)
		                     : open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC |
		                                          (end.is_descriptor ? O_APPEND : 0));
		if (output->fd < 0)
			fail_writing(output);
	}
	free(end.path);
	return output->fd < 0 ? -1 : 0;
}

int output_open(struct output *output, const char *path)
{
	bool standard = !path || strcmp(path, "-") == 0;

	*output = (struct output){ .name = copy_string(standard ? "stdout" : path),
		                   .fd = standard ? STDOUT_FILENO : -1 };
	if (!standard && open_named(output, path))
		return -1;
	output->is_pipe = fcntl(output->fd, F_SETPIPE_SZ, OWN_PIPE_SIZE) > 0 ||
	                  fcntl(output->fd, F_GETPIPE_SZ) > 0;
	return 0;
}

int output_open_temporary(struct output *output)
{
	*output = (struct output){ .name = copy_string("a temporary file"),
		                   .fd = open_temporary_file() };
	return output->fd < 0 ? -1 : 0;
}

/* A consumer may wait for us to exit before it reads an output that fits in the pipe. */
static bool may_lend(const struct output *output)
{
	return output->is_pipe && output->lender && output->written > LARGEST_PIPE_SIZE;
}

static int put(struct output *output, struct bytes bytes)
{
	bool lent = false;
	int status;

	if (output->failed)
		return fail("%s: an earlier write failed", output->name);
	output->in_write = true;
	status = may_lend(output) ? source_lend(output->lender, bytes, output->fd, &lent)
	                          : write_fully(output->fd, bytes);
	output->in_write = status != 0;
	output->written += bytes.size;
	if (lent)
		output->lent_until = output->written;
	return status ? fail_writing(output) : 0;
}

int output_flush(struct output *output)
{
	struct bytes pending = buffer_bytes(&output->pending);

	output->pending.size = 0;
	return put(output, pending);
}

int output_write(struct output *output, struct bytes bytes)
{
	if (bytes.size >= DIRECT_SIZE)
		return output_flush(output) ? -1 : put(output, bytes);
	buffer_add(&output->pending, bytes);
	return output_spill(output);
}

int output_rewrite(struct output *output, struct bytes bytes, uint64_t offset)
{
	if (output_flush(output))
		return -1;
	return write_fully_at(output->fd, bytes, offset) ? fail_writing(output) : 0;
}

static bool holds_lent_pages(const struct output *output)
{
	int unread;

	return output->lent_until && !ioctl(output->fd, FIONREAD, &unread) &&
	       (uint64_t)unread > output->written - output->lent_until;
}

/* The kernel tells of no pipe that empties, only of one whose reader leaves. */
int output_settle(struct output *output, const struct stop *stop)
{
	struct timespec nap = { .tv_nsec = FIRST_NAP_NS };

	if (output_flush(output))
		return -1;
	while (holds_lent_pages(output) && !stop_reached(stop, STOP_READING) &&
	       ppoll(&(struct pollfd){ .fd = output->fd }, 1, &nap, NULL) <= 0)
		nap.tv_nsec = MIN(nap.tv_nsec + nap.tv_nsec / 4, LONGEST_NAP_NS);
	return 0;
}

static void tell_of_partial(const struct output *output, enum contents contents)
{
	const struct replacement *file = &output->file;
	const char *advice =
		contents == CONTENTS_BROKEN && output->repair_advice ? output->repair_advice : "";

	if (replacement_target_exists(file))
		note("%s is left as it was; the new output is kept as %s%s", output->name,
		     file->partial, advice);
	else
		note("the unfinished output is kept as %s%s", file->partial, advice);
}

static int close_file(struct output *output, enum contents contents)
{
	struct replacement *file = &output->file;
	int status = 0;

	if (contents == CONTENTS_WORTHLESS ||
	    (contents == CONTENTS_BROKEN && lseek(output->fd, 0, SEEK_END) == 0))
		replacement_discard(file);
	else if (contents == CONTENTS_WHOLE ||
	         (contents == CONTENTS_SHORT && !replacement_target_exists(file)))
		status = replacement_commit(file, output->fd);
	if (file->partial)
		tell_of_partial(output, contents);
	else if (contents == CONTENTS_SHORT)
		note("%s has only a part of the output", output->name);
	return status;
}

static int write_rest(struct output *output, enum contents contents)
{
	int copy;

	if (contents != CONTENTS_WHOLE && output_size(output))
		buffer_add(&output->pending, output->unfinished_mark);
	output->unfinished_mark.size = 0;
	if (output_flush(output))
		return -1;
	/* NFS reports a failed write at close(). A copy is closed, since the commit needs the file.
	 */
	copy = dup(output->fd);
	return copy >= 0 && close(copy) ? fail_writing(output) : 0;
}

int output_close(struct output *output, enum contents contents)
{
	int status = output->failed ? 0 : write_rest(output, contents);

	if (output->failed && contents != CONTENTS_WORTHLESS)
		contents = CONTENTS_BROKEN;
	if (output_is_file(output) && close_file(output, contents))
		status = -1;
	close(output->fd);
	output->fd = -1;
	return status;
}

const char *output_abandon(const struct output *output)
{
	struct pollfd room = { .fd = output->fd, .events = POLLOUT };
	const char *partial = output->file.partial;

	/* In the middle of a write, the mark could pass for the missing end of a record. */
	if (output->written && !output->in_write && poll(&room, 1, 0) > 0)
		write_fully(output->fd, output->unfinished_mark);
	if (!partial || lseek(output->fd, 0, SEEK_END) != 0)
		return partial;
	unlink(partial);
	return NULL;
}

void output_free(struct output *output)
{
	if (output->name && output->fd > STDERR_FILENO) {
		close(output->fd);
		replacement_discard(&output->file);
	}
	replacement_free(&output->file);
	free(output->name);
	buffer_free(&output->pending);
	*output = (struct output){ 0 };
}
