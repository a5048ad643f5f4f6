#include "stream/out/output.h"

#include "base/file.h"
#include "base/memory.h"
#include "stream/in/splicer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIRECT_SIZE = 16 * KIB };

static int fail_writing(struct output *output)
{
	output->reader_left = errno == EPIPE;
	return fail("%s: %s", output->name, strerror(errno));
}

static int open_replacement(struct output *output, const char *path)
{
	const char *slash;

	/* A symbolic link stays one, and what it points to is replaced. */
	output->target = realpath(path, NULL);
	if (!output->target)
		output->target = copy_string(path);
	slash = strrchr(output->target, '/');
	output->temporary =
		format_string("%.*s.perfpipe.XXXXXX", slash ? (int)(slash + 1 - output->target) : 0,
	                      output->target);
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	if (output->fd < 0)
		replace_string(&output->temporary, NULL);
	return output->fd < 0 ? fail_writing(output) : 0;
}

int output_open(struct output *output, const char *path)
{
	bool standard = !path || strcmp(path, "-") == 0;
	struct stat status;

	*output = (struct output){ .name = copy_string(standard ? "stdout" : path),
		                   .fd = STDOUT_FILENO };
	if (!standard && (stat(path, &status) || S_ISREG(status.st_mode)))
		return open_replacement(output, path);
	if (!standard)
		output->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	if (output->fd < 0)
		return fail_writing(output);
	fcntl(output->fd, F_SETPIPE_SZ, MIB);
	output->is_pipe = !fstat(output->fd, &status) && S_ISFIFO(status.st_mode);
	return 0;
}

int output_open_temporary(struct output *output)
{
	*output = (struct output){ .name = copy_string("a temporary file"),
		                   .fd = open_temporary_file() };
	return output->fd < 0 ? -1 : 0;
}

int output_flush(struct output *output)
{
	struct bytes pending = buffer_bytes(&output->pending);

	output->pending.size = 0;
	return write_fully(output->fd, pending) ? fail_writing(output) : 0;
}

int output_write(struct output *output, struct bytes bytes)
{
	output->size += bytes.size;
	if (bytes.size < DIRECT_SIZE) {
		buffer_add(&output->pending, bytes);
		return output_spill(output);
	}
	if (output_flush(output))
		return -1;
	if (output->is_pipe && output->echoed ? echo_write(output->echoed, bytes, output->fd)
	                                      : write_fully(output->fd, bytes))
		return fail_writing(output);
	return 0;
}

int output_commit(struct output *output)
{
	int fd = output->fd;

	if (output_flush(output))
		return -1;
	/* The old file may be the only copy, so the new one is on the disk before it goes. */
	if (output->temporary && access(output->target, F_OK) == 0 && fsync(fd))
		return fail_writing(output);
	output->fd = -1;
	if (close(fd) || (output->temporary && rename(output->temporary, output->target)))
		return fail_writing(output);
	replace_string(&output->temporary, NULL);
	return 0;
}

void output_free(struct output *output)
{
	if (output->name && output->fd > STDERR_FILENO)
		close(output->fd);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->target);
	free(output->name);
	buffer_free(&output->pending);
	*output = (struct output){ 0 };
}
