#include "base/memory.h"
#include "base/text.h"
#include "stream/in/internal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

int reader_fail(struct reader *reader, uint64_t offset, const char *format, ...)
{
	char what[ERROR_MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	if (!reader->damage)
		reader->damage = format_string("%s: offset %" PRIu64 ": %s", reader->source->name,
		                               offset, what);
	return -1;
}

int reader_fail_salvageable(struct reader *reader, uint64_t offset, const char *what)
{
	if (!reader->options.salvage)
		return reader_fail(reader, offset, "%s; --salvage recovers what it can", what);
	note("%s: offset %" PRIu64 ": %s", reader->source->name, offset, what);
	reader->salvaged.gaps++;
	return 0;
}

/* A later perf aborts on a size that is no multiple of 8. Features are not padded, by design. */
static const uint8_t *padded(struct reader *reader, const uint8_t *record, struct buffer *copy)
{
	struct location location = { .body_end = record_size(record) };

	if (record_size(record) % 8 == 0 || record_size(record) > RECORD_ALIGNED_MAX ||
	    record_type(record) == RECORD_FEATURE)
		return record;
	if (record_type(record) != RECORD_SAMPLE && is_kernel_record(record))
		location = record_locate(collect_current(reader), record);
	buffer_set(copy, bytes_at(record, location.body_end));
	record_pad(copy, 0);
	buffer_add(copy, location.trailer);
	return record_end(copy, 0);
}

static int take_plain(struct reader *reader, const uint8_t *record)
{
	struct buffer copy = { 0 };
	int status = collect_record(reader, padded(reader, record, &copy));

	reader->salvaged.samples += record_type(record) == RECORD_SAMPLE;
	buffer_free(&copy);
	return status;
}

/* `to` is NULL for a payload that goes to the stages. */
static int take_payload(struct reader *reader, uint64_t size, struct buffer *to)
{
	struct source *source = reader->source;

	while (size) {
		struct bytes piece;

		if (source_need(source, 1))
			return -1;
		piece = bytes_at(source->window.data, MIN(size, source->window.size));
		if (!piece.size)
			return fail("%s: the file shrank while it was read", source->name);
		if (to)
			buffer_add(to, piece);
		else if (stage_payload(reader->to, piece))
			return -1;
		source_consume(source, piece.size);
		size -= piece.size;
	}
	return 0;
}

static int take_tracing_data(struct reader *reader, const uint8_t *record, uint64_t size)
{
	struct buffer data = { 0 };
	int status;

	collect_draft(reader)->long_tracing_header = record_size(record) > 12;
	status = take_payload(reader, size, &data);
	status = status ? status : collect_tracing(reader, buffer_bytes(&data));
	buffer_free(&data);
	return status;
}

/* The record goes nowhere until all of its payload is there, so that the output stays valid. */
static int take_with_payload(struct reader *reader, const uint8_t *record, uint64_t offset)
{
	struct source *source = reader->source;
	uint64_t size = record_payload_size(record);
	uint64_t end = source->offset + MIN(size, INT64_MAX);
	bool tracing = record_type(record) == RECORD_TRACING_DATA;
	uint64_t reached = 0;

	if (size > (tracing ? FEATURE_SIZE_MAX : PAYLOAD_SIZE_MAX))
		return reader_fail(reader, offset, "%s of %" PRIu64 " bytes is over the limit",
		                   tracing ? "tracing data" : "a hardware trace block", size);
	if (size <= SOURCE_WINDOW_MAX && source_need(source, size))
		return -1;
	if (source_reach(source, end, &reached))
		return -1;
	if (MIN(reached, source->limit) < end) {
		reader->ended = true;
		reader->early_end = NULL;
		reader->salvaged.skipped_bytes += MIN(reached, source->limit) - offset;
		return reader_fail_salvageable(reader, offset,
		                               "truncated inside a record's payload");
	}
	if (tracing)
		return take_tracing_data(reader, record, size);
	if (!collect_current(reader)->event_count)
		return reader_fail(reader, offset, "hardware trace data comes before any event");
	if (collect_publish(reader) || stage_record(reader->to, record))
		return -1;
	return take_payload(reader, size, NULL);
}

static bool needs_source(uint32_t type)
{
	return type == RECORD_TRACING_DATA || type == RECORD_AUXTRACE || is_compressed(type);
}

int reader_take_outer(struct reader *reader, const uint8_t *record, uint64_t offset)
{
	uint8_t *copy;
	int status;

	if (!needs_source(record_type(record)))
		return take_plain(reader, record);
	/* The window may move, and the records inside may be swapped in the same buffer. */
	copy = copy_bytes(record, record_size(record));
	status = is_compressed(record_type(copy))
	                 ? inflate_record(reader, record_bytes(copy), offset)
	                 : take_with_payload(reader, copy, offset);
	free(copy);
	return status;
}

int reader_take_records(struct reader *reader, struct bytes *bytes, const char **problem)
{
	*problem = NULL;
	while (bytes->size >= RECORD_HEADER_SIZE) {
		const uint8_t *record = bytes->data;
		struct frame frame = frame_of(reader, record);
		size_t run = 0;

		if (frame.type == RECORD_SAMPLE && !reader->draft && !reader->big_endian)
			run = vet_samples(reader->published, *bytes);
		if (run) {
			*bytes = bytes_from(*bytes, run);
			if (reader->options.salvage)
				FOR_EACH_RECORD(sample, bytes_at(record, run))
					reader->salvaged.samples++;
			if (stage_samples(reader->to, bytes_at(record, run)))
				return -1;
			continue;
		}
		if (!frame_is_plausible(frame))
			*problem = describe_garbage(*bytes);
		if (*problem || frame.size > bytes->size || needs_source(frame.type))
			break;
		*problem = vet_record(reader, &record);
		if (*problem)
			break;
		if (take_plain(reader, record))
			return -1;
		*bytes = bytes_from(*bytes, frame.size);
	}
	return 0;
}

int reader_refuse_second_recording(struct reader *reader)
{
	return reader_fail(reader, reader->source->offset,
	                   "a second recording starts here, as if two were joined with cat; "
	                   "merge recordings with `perf-cat A B`");
}

static int take_window(struct reader *reader)
{
	struct source *source = reader->source;

	for (;;) {
		struct bytes rest = source->window;
		const char *problem;
		const uint8_t *record;
		int status = reader_take_records(reader, &rest, &problem);
		struct frame frame;

		source_consume(source, source->window.size - rest.size);
		if (status)
			return -1;
		if (problem && starts_recording(rest))
			return reader_refuse_second_recording(reader);
		record = rest.data;
		if (!problem) {
			if (rest.size < RECORD_HEADER_SIZE ||
			    (frame = frame_of(reader, record)).size > rest.size)
				return 0;
			problem = vet_record(reader, &record);
		}
		if (problem)
			return reader_fail_salvageable(reader, source->offset, problem);
		source_consume(source, frame.size);
		if (reader_take_outer(reader, record, source->offset - frame.size))
			return -1;
	}
}

/* Gives 1, or 0 at the end of the input. */
static int plain_step(struct reader *reader)
{
	size_t before = reader->source->window.size;

	if (take_window(reader))
		return -1;
	/* Having passed something on, it returns rather than waits: other inputs may be next. */
	return reader->source->window.size < before ? 1 : source_fill(reader->source);
}

static int check_ending(struct reader *reader)
{
	struct source *source = reader->source;
	struct bytes rest = source->window;
	uint64_t offset = source->offset;

	reader->salvaged.skipped_bytes += rest.size + reader->inflater.pending.size;
	if (reader->early_end)
		return reader_fail_salvageable(reader, offset, reader->early_end);
	if (rest.size > 1 && text_prefix_length(rest) == rest.size)
		return reader_fail_salvageable(reader, offset, describe_garbage(rest));
	if (rest.size)
		return reader_fail_salvageable(
			reader, offset,
			"truncated inside a record; was the writer killed, or the disk full?");
	if (reader->inflater.pending.size)
		return reader_fail_salvageable(
			reader, offset,
			"truncated: the compressed data ends inside a record; perf record -z can "
			"lose the end of a large last write");
	return 0;
}

static int read_more(struct reader *reader)
{
	uint64_t start = reader->source->offset;
	int status;

	if (!reader->opened && read_header(reader))
		return -1;
	reader->opened = true;
	status = reader->options.salvage ? salvage_step(reader) : plain_step(reader);
	/* One ring buffer is so nearly in order that each block of it makes a round. */
	if (status > 0 && reader->bare && reader->source->offset > start &&
	    stage_record(reader->to, finished_round_record))
		return -1;
	if (status || reader->ended)
		return reader->ended ? MIN(status, 0) : status;
	return check_ending(reader);
}

int reader_step(struct reader *reader)
{
	int status = reader->ended ? 0 : read_more(reader);

	if (status > 0 || (status < 0 && !reader->damage))
		return status;
	reader->ended = true;
	if (!reader->damage && reader->late_damage)
		reader->damage = copy_string(reader->late_damage);
	if (!collect_current(reader)->event_count)
		reader_fail(reader, reader->source->offset,
		            "truncated: it ends before any event is described");
	else if (collect_publish(reader) && !reader->damage)
		return -1;
	if (!reader->damage)
		salvage_report(reader);
	return 0;
}

struct reader *reader_new(struct source *source, struct reader_options options, struct stage *to)
{
	struct reader *reader = alloc_zeroed(1, sizeof(*reader));

	*reader = (struct reader){ .source = source, .options = options, .to = to };
	collect_draft(reader);
	return reader;
}

struct reader *reader_new_bare(struct source *source, struct reader_options options,
                               const struct preamble *preamble, struct stage *to)
{
	struct reader *reader = alloc_zeroed(1, sizeof(*reader));

	*reader = (struct reader){
		.source = source,
		.options = options,
		.to = to,
		.published = (struct preamble *)preamble,
		.opened = true,
		.bare = true,
		.big_endian = preamble->origin.big_endian,
	};
	return reader;
}

void reader_free(struct reader *reader)
{
	if (!reader)
		return;
	if (!reader->bare)
		preamble_free(reader->published);
	preamble_free(reader->draft);
	buffer_free(&reader->held);
	buffer_free(&reader->native);
	inflater_free(&reader->inflater);
	free(reader->damage);
	free(reader->late_damage);
	free(reader);
}

const char *reader_damage(const struct reader *reader)
{
	return reader->damage;
}
