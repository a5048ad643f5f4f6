#include "stream/input.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* A user's pipes share a budget of 64 MB, past which new ones are tiny. */
enum { LARGE_PIPES_MAX = 8 };

/* While one pipe is empty the others are drained: their writers may be what it waits for. */
static int wait_for(void *context, struct source *wanted)
{
	struct input *input = context;
	struct pollfd *pipes = alloc_zeroed(input->count, sizeof(*pipes));
	int wait_ms;
	int status = stages_tick(input->stages, &wait_ms) ? -1 : stages_flush(input->stages);

	for (size_t i = 0; i < input->count; i++) {
		const struct source *source = &input->recordings[i].source;

		pipes[i].fd = source->regular || source->pipe_ended ? -1 : source->fd;
		pipes[i].events = POLLIN;
	}
	if (!status && poll(pipes, input->count, wait_ms) < 0 && errno != EINTR)
		status = fail("%s: %s", wanted->name, strerror(errno));
	for (size_t i = 0; i < input->count && !status; i++)
		if (pipes[i].revents && &input->recordings[i].source != wanted)
			status = source_absorb(&input->recordings[i].source);
	free(pipes);
	return status;
}

int input_open(struct input *input, char *const *paths, size_t count, struct reader_options options)
{
	if (count > INPUT_COUNT_MAX)
		return fail("more than %d inputs, which is the limit", INPUT_COUNT_MAX);
	input->recordings = alloc_zeroed(count, sizeof(*input->recordings));
	for (size_t i = 0; i < count; i++) {
		struct recording *recording = &input->recordings[input->count++];
		struct source *source = &recording->source;

		if (recording_open(recording, paths[i], options))
			return -1;
		source->wait = wait_for;
		source->wait_context = input;
		if (count > LARGE_PIPES_MAX)
			source->block_size = SOURCE_SMALL_BLOCK_SIZE;
		else if (!source->regular)
			fcntl(source->fd, F_SETPIPE_SZ, MIB);
	}
	return 0;
}

void input_close(struct input *input)
{
	if (input->merge)
		input->merger->free(input->merge);
	for (size_t i = 0; i < input->count; i++)
		recording_close(&input->recordings[i]);
	free(input->recordings);
}

static void report_progress(const struct input *input)
{
	uint64_t done = 0;
	uint64_t size = 0;

	for (size_t i = 0; i < input->count; i++) {
		uint64_t part_done;
		uint64_t part_size;

		recording_progress(&input->recordings[i], &part_done, &part_size);
		done += part_done;
		size += part_size;
	}
	input->progress(done, size);
}

int input_run(struct input *input, struct stage *stages)
{
	int wait_ms;
	int status;

	input->stages = stages;
	if (input->count == 1)
		recording_start(input->recordings, stages);
	else if (input->merger->start(&input->merge, input->recordings, input->count, stages))
		return -1;
	do {
		status = input->merge ? input->merger->step(input->merge)
		                      : recording_step(input->recordings);
		if (status > 0 && stages_tick(stages, &wait_ms))
			return -1;
		if (input->progress)
			report_progress(input);
	} while (status > 0);
	return status ? status : stages_finish(stages);
}

const char *input_damage(const struct input *input, size_t index)
{
	return input->recordings[index].reader ? recording_damage(&input->recordings[index]) : NULL;
}

bool input_has_pipe(const struct input *input)
{
	for (size_t i = 0; i < input->count; i++)
		if (!input->recordings[i].source.regular)
			return true;
	return false;
}

bool input_reads_file(const struct input *input, const struct stat *file)
{
	for (size_t i = 0; i < input->count; i++) {
		struct stat status;

		if (!fstat(input->recordings[i].source.fd, &status) && S_ISREG(status.st_mode) &&
		    status.st_dev == file->st_dev && status.st_ino == file->st_ino)
			return true;
	}
	return false;
}
