#include "harness.h"

#include "rewrite/merge/merge.h"
#include "stream/out/file_writer.h"
#include "stream/out/pipe_writer.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void requirement_failed(const char *what)
{
	fprintf(stderr, "not so: %s (last error: %s)\n", what, error_message());
	abort();
}

void note_show(const char *kind, const char *message)
{
	(void)kind;
	(void)message;
}

void out_of(const char *resource)
{
	(void)resource;
	abort();
}

struct memory_file memory_file_new(struct bytes contents)
{
	struct memory_file file = { .fd = memfd_create("fuzz", 0) };

	REQUIRE(file.fd >= 0 && !write_fully(file.fd, contents));
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

struct output memory_file_output(const struct memory_file *file)
{
	return (struct output){ .name = copy_string(file->path), .fd = file->fd };
}

enum outcome run_chain(const struct memory_file *files, size_t count, struct reader_options options,
                       struct stage *stages)
{
	static const struct stage_ops pass_on = { 0 };
	struct stage *first = stage_new(&pass_on, sizeof(*first), stages);
	char *paths[] = { (char *)files[0].path, (char *)files[count - 1].path };
	struct input input = { .merger = &time_order_merger };
	enum outcome outcome = RAN_CLEAN;

	REQUIRE(!input_open(&input, paths, count, options));
	if (input_run(&input, first) || !first->in)
		outcome = REFUSED;
	for (size_t i = 0; i < count; i++) {
		if (input_damage(&input, i)) {
			error_set("%s", input_damage(&input, i));
			outcome = MAX(outcome, RAN_TO_DAMAGE);
		}
	}
	stages_free(first);
	input_close(&input);
	return outcome;
}

void require_valid_output(const struct memory_file *files, size_t count,
                          struct reader_options options, struct stage *(*front)(struct stage *next),
                          bool as_file)
{
	struct memory_file written = memory_file_new(bytes_at(NULL, 0));
	struct output output = memory_file_output(&written);
	struct stage *writer =
		(as_file ? file_writer_new : pipe_writer_new)(&output, options.salvage);

	if (run_chain(files, count, options, front ? front(writer) : writer) != REFUSED) {
		REQUIRE(!output_flush(&output));
		REQUIRE(run_chain(&written, 1, (struct reader_options){ 0 }, NULL) == RAN_CLEAN);
	}
	output_free(&output);
}
