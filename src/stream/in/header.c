/* The start of a recording, and what may be wrong with it. */
#include "format/header.h"
#include "base/memory.h"
#include "base/text.h"
#include "stream/in/internal.h"

/* With 2>&1, perf's warnings come before its header. Says how long they are, or 0. */
static int measure_leading_text(struct reader *reader, size_t *length)
{
	struct source *source = reader->source;
	int status = 1;

	for (*length = 0; status > 0 && source->window.size < SOURCE_WINDOW_MAX;) {
		size_t text = text_prefix_length(source->window);
		const uint8_t *magic =
			memmem(source->window.data, text, HEADER_MAGIC, HEADER_MAGIC_SIZE);

		if (magic)
			*length = (size_t)(magic - source->window.data);
		if (magic || text + 4 < source->window.size)
			break;
		status = source_fill(source);
	}
	return MIN(status, 0);
}

static int find_magic(struct reader *reader)
{
	struct source *source = reader->source;
	size_t text;

	if (!source->window.size)
		return reader_fail(reader, 0,
		                   "the input is empty; did the command before this one fail?");
	if (bytes_start_with(source->window, bytes_of_string("PERFFILE")))
		return reader_fail(reader, 0,
		                   "this is the format of perf before 3.4, which is not supported");
	if (starts_recording(source->window) ||
	    bytes_start_with(bytes_of_string(HEADER_MAGIC), source->window))
		return 0;
	if (measure_leading_text(reader, &text))
		return -1;
	if (!text)
		return reader_fail(reader, 0, "not a perf recording: %s",
		                   describe_start(source->window));
	if (reader_fail_salvageable(reader, 0,
	                            describe_garbage(bytes_at(source->window.data, text))))
		return -1;
	reader->salvaged.skipped_bytes += text;
	source_consume(source, text);
	return source_need(source, PIPE_HEADER_SIZE);
}

/* Moves past the next record, and takes it if it is part of the preamble. Gives 0 at the end. */
static int take_if_preamble(struct reader *reader)
{
	struct source *source = reader->source;
	const uint8_t *record;
	struct frame frame;

	if (source_need(source, RECORD_SIZE_MAX) || source->window.size < RECORD_HEADER_SIZE)
		return 0;
	record = source->window.data;
	frame = frame_of(reader, record);
	if (!frame_is_plausible(frame) || frame.size > source->window.size ||
	    frame.type == RECORD_AUXTRACE)
		return 0;
	source_consume(source, frame.size);
	if (frame.type != RECORD_ATTR && frame.type != RECORD_FEATURE &&
	    frame.type != RECORD_TRACING_DATA)
		return 1;
	if (vet_record(reader, &record))
		return 0;
	return reader_take_outer(reader, record, source->offset - frame.size) ? -1 : 1;
}

/* `perf record --overwrite` and `--tail-synthesize` describe the events after their records. */
static int fetch_late_preamble(struct reader *reader)
{
	struct source *source = reader->source;
	uint64_t start = source->offset;
	int status = source_remember(source) ? -1 : 1;

	while (status > 0 && !reader->ended)
		status = take_if_preamble(reader);
	source_seek(source, start, UINT64_MAX);
	reader->ended = false;
	reader->preamble_repeats = reader->draft->event_count;
	if (!status && !reader->draft->event_count)
		return reader_fail(reader, start, "there are records, but no event is described");
	return MIN(status, 0);
}

int read_header(struct reader *reader)
{
	struct source *source = reader->source;
	struct frame first;
	uint64_t size;

	if (source_need(source, PIPE_HEADER_SIZE) || find_magic(reader))
		return -1;
	if (source->window.size < PIPE_HEADER_SIZE)
		return reader_fail(reader, source->offset + source->window.size,
		                   "truncated inside the header");
	reader->big_endian = source->window.data[0] == HEADER_MAGIC_SWAPPED[0];
	reader->draft->origin.big_endian = reader->big_endian;
	size = load64(source->window.data + HEADER_MAGIC_SIZE);
	if ((reader->big_endian ? __builtin_bswap64(size) : size) != PIPE_HEADER_SIZE)
		return source->offset
		               ? reader_fail(reader, 0,
		                             "a file with text before its header; cut that off")
		               : read_file_header(reader);
	source_consume(source, PIPE_HEADER_SIZE);
	if (source_need(source, RECORD_HEADER_SIZE) || source->window.size < RECORD_HEADER_SIZE)
		return 0;
	first = frame_of(reader, source->window.data);
	if (!frame_is_plausible(first) ||
	    (first.type >= RECORD_ATTR && first.type != RECORD_FINISHED_ROUND &&
	     !is_compressed(first.type)))
		return 0;
	return collect_flaw(reader, "the events are described after their records")
	               ? -1
	               : fetch_late_preamble(reader);
}
