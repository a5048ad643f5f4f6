#include "stream/in/header.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/header.h"
#include "stream/in/file_header.h"
#include "stream/in/lost_header.h"

enum { QUOTE_MAX = 48 };

/* Says what an input is that is no recording. Gives -1. */
static int fail_for_start(struct bytes bytes)
{
	static const struct {
		const char *magic;
		const char *advice;
	} packed[] = {
		{ "\x1f\x8b", "it is compressed with gzip; pipe it through zcat" },
		{ "\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it through zstdcat" },
		{ "\xfd"
		  "7zXZ",
		  "it is compressed with xz; pipe it through xzcat" },
		{ "BZh", "it is compressed with bzip2; pipe it through bzcat" },
	};
	size_t text = text_prefix_length(bytes);

	for (size_t i = 0; i < COUNT_OF(packed); i++)
		if (bytes_start_with(bytes, bytes_of_string(packed[i].magic)))
			return fail("%s", packed[i].advice);
	if (bytes.size >= 8 && !load64(bytes.data))
		return fail(
			"it starts with zeros; is its recorder still running, or was it killed?");
	if (text >= MIN(bytes.size, 8))
		return fail("it starts with text (\"%.*s\")", (int)MIN(text, QUOTE_MAX),
		            bytes.data);
	return fail("it does not start with " HEADER_MAGIC);
}

/* With 2>&1, perf's warnings come before its header. Says how long they are, or 0. */
static int measure_leading_text(struct intake *intake, size_t *length)
{
	struct source *source = intake->source;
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

static int find_magic(struct intake *intake)
{
	struct source *source = intake->source;
	size_t text;

	if (!source->window.size)
		return damage_fatal(intake->damage, 0,
		                    "the input is empty; did the command before this one fail?");
	if (is_unfinished_mark(source->window))
		return damage_fatal(intake->damage, 0, UNFINISHED_MESSAGE);
	if (bytes_start_with(source->window, bytes_of_string("PERFFILE")))
		return damage_fatal(
			intake->damage, 0,
			"this is the format of perf before 3.4, which is not supported");
	if (starts_recording(source->window) ||
	    bytes_start_with(bytes_of_string(HEADER_MAGIC), source->window))
		return 0;
	if (measure_leading_text(intake, &text))
		return -1;
	if (!text) {
		fail_for_start(source->window);
		return damage_fatal(intake->damage, 0, "not a perf recording: %s", error_message());
	}
	fail_for_garbage(bytes_at(source->window.data, text));
	if (damage_salvageable(intake->damage, 0, error_message()))
		return -1;
	intake->damage->text_places++;
	intake->damage->skipped_bytes += text;
	source_consume(source, text);
	return source_need(source, PIPE_HEADER_SIZE);
}

/* Moves past the next record, and takes it if it is part of the preamble. Gives 0 at the end. */
static int take_if_preamble(struct intake *intake)
{
	struct source *source = intake->source;
	const uint8_t *record;
	struct record_head head;

	if (source_need(source, RECORD_SIZE_MAX) || source->window.size < RECORD_HEADER_SIZE)
		return 0;
	record = source->window.data;
	if (!intake_head(intake, record, &head) || head.size > source->window.size ||
	    head.type == RECORD_AUXTRACE)
		return 0;
	source_consume(source, head.size);
	if (head.type != RECORD_ATTR && head.type != RECORD_FEATURE &&
	    head.type != RECORD_TRACING_DATA)
		return 1;
	if (intake_check(intake, &record))
		return 0;
	return intake_take(intake, record, source->offset - head.size) ? -1 : 1;
}

/* `perf record --overwrite` and `--tail-synthesize` describe the events after their records. */
static int fetch_late_preamble(struct intake *intake)
{
	struct source *source = intake->source;
	uint64_t start = source->offset;
	int status = source_remember(source) ? -1 : 1;

	while (status > 0 && !intake->ended)
		status = take_if_preamble(intake);
	source_seek(source, start, UINT64_MAX);
	intake->ended = false;
	intake->collector->events_repeat = collector_draft(intake->collector)->event_count;
	if (!status && !intake->collector->events_repeat)
		return damage_fatal(intake->damage, start,
		                    "there are records, but no event is described");
	return MIN(status, 0);
}

#define ZERO_HEADER_MESSAGE                                                                        \
	"unfinished file (its header is zeros): perf record --switch-output is still writing it, " \
	"or was killed"

static int replace_lost_header(struct intake *intake, uint64_t size)
{
	struct source lender;
	int status;

	if (damage_salvageable(intake->damage, 0, ZERO_HEADER_MESSAGE))
		return -1;
	if (lost_header_find_lender(intake->source, size, &lender)) {
		note("%s: took the events from %s", intake->source->name, lender.name);
		status = file_header_borrow(intake, size, &lender);
	} else {
		status = damage_fatal(
			intake->damage, 0,
			"only a finished file of the same --switch-output run says what "
			"the events are; name this FILE as the input, with one of those "
			"beside it as FILE.TIMESTAMP");
	}
	source_close(&lender);
	return status;
}

int header_read(struct intake *intake)
{
	struct source *source = intake->source;
	struct record_head first;
	uint64_t size;

	if (source_need(source, PIPE_HEADER_SIZE) || lost_header_measure(source, &size))
		return -1;
	if (size)
		return replace_lost_header(intake, size);
	if (find_magic(intake))
		return -1;
	if (source->window.size < PIPE_HEADER_SIZE)
		return damage_fatal(intake->damage, source->offset + source->window.size,
		                    "truncated inside the header");
	intake->big_endian = source->window.data[0] == HEADER_MAGIC_SWAPPED[0];
	intake->collector->big_endian = intake->big_endian;
	collector_draft(intake->collector)->origin.big_endian = intake->big_endian;
	collector_draft(intake->collector)->origin.name = source->name;
	size = load64(source->window.data + HEADER_MAGIC_SIZE);
	if ((intake->big_endian ? __builtin_bswap64(size) : size) != PIPE_HEADER_SIZE)
		return source->offset
		               ? damage_fatal(intake->damage, 0,
		                              "a file with text before its header; cut that off")
		               : file_header_read(intake);
	source_consume(source, PIPE_HEADER_SIZE);
	if (source_need(source, RECORD_HEADER_SIZE) || source->window.size < RECORD_HEADER_SIZE)
		return 0;
	if (!intake_head(intake, source->window.data, &first) ||
	    (first.type >= RECORD_ATTR && first.type != RECORD_FINISHED_ROUND &&
	     !is_compressed(first.type)))
		return 0;
	return damage_repaired(intake->damage, "the events are described after their records")
	               ? -1
	               : fetch_late_preamble(intake);
}
