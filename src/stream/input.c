#include "stream/input.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "stream/liveness.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* A user's pipes share a budget of 64 MB, past which new ones are tiny. */
enum { LARGE_PIPES_MAX = 8 };

/* While one pipe is empty the others are drained: their writers may be what it waits for. */
static int poll_pipes(struct input *input, struct source *wanted, int wait_ms)
{
	struct pollfd *pipes = alloc_zeroed(input->count + 1, sizeof(*pipes));
	uint64_t start_ns = monotonic_ns();
	uint64_t waited_ns;
	int status = 0;

	for (size_t i = 0; i < input->count; i++) {
		const struct source *source = &input->recordings[i].source;

		pipes[i].fd = source->regular || source->pipe_ended ? -1 : source_pipe(source);
		pipes[i].events = POLLIN;
	}
	pipes[input->count].fd = wanted->ahead ? -1 : stop_fd(input->stop);
	pipes[input->count].events = POLLIN;
	if (poll(pipes, input->count + 1, wait_ms) < 0 && errno != EINTR)
		status = fail("%s: %s", wanted->name, strerror(errno));
	waited_ns = monotonic_ns() - start_ns;
	for (size_t i = 0; i < input->count && !status; i++) {
		struct source *source = &input->recordings[i].source;

		status = liveness_see_wait(source, waited_ns, pipes[i].revents);
		if (!status && pipes[i].revents && source != wanted)
			status = source_absorb(source);
	}
	free(pipes);
	return status;
}

static int wait_for(void *context, struct source *wanted)
{
	struct input *input = context;
	int wait_ms;

	if (stages_tick(input->stages, &wait_ms) || stages_flush(input->stages))
		return -1;
	return poll_pipes(input, wanted, wait_ms);
}

int input_open(struct input *input, char *const *paths, size_t count, struct reader_options options)
{
	if (count > INPUT_COUNT_MAX)
		return fail("more than %d inputs, which is the limit", INPUT_COUNT_MAX);
	input->opened_ns = monotonic_ns();
	input->recordings = alloc_zeroed(count, sizeof(*input->recordings));
	for (size_t i = 0; i < count; i++) {
		struct recording *recording = &input->recordings[input->count++];
		struct source *source = &recording->source;

		if (recording_open(recording, paths[i], options))
			return -1;
		source->stop = input->stop;
		source->read_ahead_limit = input->read_ahead_limit;
		source->may_prefetch = source->regular && count == 1;
		source->wait = wait_for;
		source->wait_context = input;
		if (count > LARGE_PIPES_MAX)
			source->block_size = SOURCE_SMALL_BLOCK_SIZE;
		if (input->always_live && source_go_live(source))
			return -1;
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
	stage_free(input->liveness_watcher);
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

	if (input_has_pipe(input))
		stages = input->liveness_watcher = liveness_watcher_new(
			input->recordings, input->count, input->opened_ns, stages);
	input->stages = stages;
	if (input->count == 1)
		recording_start(input->recordings, stages);
	else if (input->merger->start(&input->merge, input->recordings, input->count, stages))
		return -1;
	do {
		status = input->merge ? input->merger->step(input->merge)
		                      : recording_step(input->recordings);
		if (status > 0 && (stop_check(input->stop) || stages_tick(stages, &wait_ms)))
			return -1;
		if (input->progress)
			report_progress(input);
	} while (status > 0);
	return status ? status : stages_finish(stages);
}

void input_take_part(struct input *input, size_t index, struct input *part)
{
	*part = (struct input){
		.stop = input->stop,
		.recordings = &input->recordings[index],
		.count = 1,
		.opened_ns = monotonic_ns(),
	};
	part->recordings->source.wait_context = part;
}

void input_release_part(struct input *part)
{
	recording_stop(part->recordings);
	stage_free(part->liveness_watcher);
}

const char *input_damage(const struct input *input, size_t index)
{
	const struct recording *recording = &input->recordings[index];

	if (recording->source.cut_short)
		return recording->source.cut_short;
	return recording->reader ? recording_damage(recording) : NULL;
}

bool input_has_pipe(const struct input *input)
{
	for (size_t i = 0; i < input->count; i++)
		if (!input->recordings[i].source.regular)
			return true;
	return false;
}
