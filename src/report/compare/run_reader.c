#include "report/compare/run_reader.h"

#include "base/memory.h"
#include "base/thread.h"
#include "machine/planner.h"
#include "report/compare/folded_reader.h"

#include <sched.h>

/* A recorded program's own output may come before the recording, and must not pass for stacks. */
enum { SNIFFED_SIZE = 4096 };

struct run_reader {
	struct input *input;
	struct recording_options options;
	struct tally *tallies;
	char **errors; /* by input */

	atomic_size_t next;
	atomic_bool failed;
	atomic_uint_least64_t bytes_done;
	uint64_t bytes;
	pthread_t main_thread;
};

static int read_recording(struct input *part, struct recording_options options, struct tally *tally)
{
	struct stage *stages = planner_new(recording_reader_new(options, tally));
	int status = input_run(part, stages);

	if (input_damage(part, 0))
		status = fail("%s", input_damage(part, 0));
	else if (status && !starts_with(error_message(), tally->name))
		error_set("%s: %s", tally->name, error_message());
	tally->incomplete = !status && recording_lacks_records(part->recordings);
	stages_free(stages);
	return status;
}

static int read_text(struct source *source, struct recording_options options, struct tally *tally)
{
	if (read_folded_text(source, tally))
		return -1;
	tally_reshape(tally, options.stacks);
	return 0;
}

static int read_run(struct run_reader *reader, size_t index)
{
	struct recording *recording = &reader->input->recordings[index];
	struct source *source = &recording->source;
	struct tally *tally = &reader->tallies[index];
	struct input part;
	int status;

	input_take_part(reader->input, index, &part);
	tally->name = copy_string(recording->directory ? recording->directory : source->name);
	status = source_need(source, SNIFFED_SIZE);
	if (!status)
		status = is_folded_text(source->window)
		                 ? read_text(source, reader->options, tally)
		                 : read_recording(&part, reader->options, tally);
	input_release_part(&part);
	reader->bytes_done += source->file_size;
	return status;
}

static void *work(void *context)
{
	struct run_reader *reader = context;

	for (size_t index; !reader->failed && (index = reader->next++) < reader->input->count;) {
		if (read_run(reader, index)) {
			reader->errors[index] = copy_string(error_message());
			reader->failed = true;
		}
		if (reader->input->progress && pthread_equal(pthread_self(), reader->main_thread))
			reader->input->progress(reader->bytes_done, reader->bytes);
	}
	return NULL;
}

/* Each pipe gets one more, since its writer may wait until another has been read. */
static size_t count_threads(const struct input *input)
{
	cpu_set_t cpus;
	size_t count = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : (size_t)CPU_COUNT(&cpus);

	for (size_t i = 0; i < input->count; i++)
		count += !input->recordings[i].source.regular;
	return MIN(count, input->count);
}

static void work_on_threads(struct run_reader *reader)
{
	size_t wanted = count_threads(reader->input) - 1;
	pthread_t *threads = alloc_zeroed(wanted, sizeof(*threads));
	size_t count = 0;

	while (count < wanted && !thread_start(&threads[count], work, reader))
		count++;
	work(reader);
	while (count)
		pthread_join(threads[--count], NULL);
	free(threads);
}

int read_runs(struct input *input, struct recording_options options, struct tally *tallies)
{
	struct run_reader reader = {
		.input = input,
		.options = options,
		.tallies = tallies,
		.errors = alloc_zeroed(input->count, sizeof(char *)),
		.main_thread = pthread_self(),
	};

	for (size_t i = 0; i < input->count; i++)
		reader.bytes += input->recordings[i].source.file_size;
	work_on_threads(&reader);
	for (size_t i = input->count; i--;) {
		if (reader.errors[i])
			error_set("%s", reader.errors[i]);
		free(reader.errors[i]);
	}
	free(reader.errors);
	return reader.failed ? -1 : 0;
}
