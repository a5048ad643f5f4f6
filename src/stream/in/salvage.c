/* Reads record by record, and finds the records again after damage. */
#include "base/memory.h"
#include "base/text.h"
#include "format/layout.h"
#include "stream/in/internal.h"

#include <inttypes.h>

enum {
	RUN_TO_RESUME = 3,
	GAPS_TO_TELL = 10,
	EVIDENCE_MAX = MIB,
	SHORT_TEXT = 8, /* fewer printable bytes than this occur in any record, by chance */
};

/* The bytes from the last framed record up to where reading resumes. */
struct gap {
	uint64_t offset;
	size_t record_size; /* 0 if it does not start with a framed record */
	uint64_t skipped;   /* after that record */
	struct buffer bytes;
	bool only_text;
	bool resumed;
};

/* The size of the record `at` bytes into the window, if it is all there; else 0. */
static size_t framed_size(struct reader *reader, size_t at, bool *at_end)
{
	struct source *source = reader->source;
	struct frame frame;

	*at_end = source_need(source, at + RECORD_HEADER_SIZE) ||
	          source->window.size < at + RECORD_HEADER_SIZE;
	if (*at_end)
		return 0;
	frame = frame_of(reader, source->window.data + at);
	if (!frame_is_plausible(frame))
		return 0;
	*at_end = source_need(source, at + frame.size) || source->window.size < at + frame.size;
	return *at_end ? 0 : frame.size;
}

static bool has_payload(uint32_t type)
{
	return type == RECORD_TRACING_DATA || type == RECORD_AUXTRACE;
}

/* Stricter than reading is, because here chance must not make a record. */
static bool is_convincing(struct reader *reader, const uint8_t *record)
{
	const struct sample_plan *plan;

	if (!record_type_name(frame_of(reader, record).type) || vet_record(reader, &record))
		return false;
	if (record_type(record) == RECORD_FINISHED_ROUND ||
	    record_type(record) == RECORD_FINISHED_INIT)
		return record_size(record) == RECORD_HEADER_SIZE;
	if (!is_kernel_record(record))
		return !record_misc(record) || record_type(record) == RECORD_BUILD_ID;
	if (record_type(record) != RECORD_SAMPLE)
		return record_size(record) % 8 == 0;
	plan = &sample_event(collect_current(reader), record)->plan;
	return plan->open_ended ||
	       align_up(sample_used_size(plan, record), 8) == record_size(record);
}

static bool run_starts_here(struct reader *reader, int length)
{
	size_t at = 0;

	for (int found = 0; found < length; found++) {
		bool at_end;
		size_t size = framed_size(reader, at, &at_end);
		const uint8_t *record = reader->source->window.data + at;
		uint32_t type;

		if (!size)
			return found &&
			       (at_end || text_prefix_length(bytes_from(reader->source->window,
			                                                at)) >= SHORT_TEXT);
		if (!is_convincing(reader, record))
			return false;
		type = frame_of(reader, record).type;
		/* What follows these cannot be judged until they are taken. */
		if (has_payload(type) || type == RECORD_ATTR)
			return true;
		at += size;
	}
	return true;
}

static void add_to_gap(struct source *source, struct gap *gap, size_t size)
{
	if (gap->bytes.size < EVIDENCE_MAX)
		buffer_add(&gap->bytes, bytes_at(source->window.data, size));
	source_consume(source, size);
}

static int find_resumption(struct reader *reader, struct gap *gap)
{
	struct source *source = reader->source;

	for (gap->only_text = true;; gap->skipped++) {
		if (source_need(source, RECORD_HEADER_SIZE))
			return -1;
		if (!source->window.size || starts_recording(source->window))
			return 0;
		if (gap->record_size || gap->skipped)
			gap->resumed = run_starts_here(reader, gap->only_text ? 1 : RUN_TO_RESUME);
		if (gap->resumed)
			return 0;
		gap->only_text &= source->window.data[0] >= 0x80 ||
		                  text_prefix_length(bytes_at(source->window.data, 1));
		add_to_gap(source, gap, 1);
	}
}

/*
 * Another writer's text can land inside a record. Then as many bytes as were skipped are text,
 * from somewhere in that record on. Gives how many places fit, and the last in `*start`.
 */
static int find_insertion(const struct gap *gap, size_t *start)
{
	struct bytes bytes = buffer_bytes(&gap->bytes);
	size_t length = 0;
	int whole_lines = 0;
	int others = 0;

	if (bytes.size != gap->record_size + gap->skipped)
		return 0;
	for (size_t at = RECORD_HEADER_SIZE; at < gap->record_size; at++) {
		length = length > 1 ? length - 1 : text_prefix_length(bytes_from(bytes, at));
		if (length < gap->skipped)
			continue;
		if (bytes.data[at + gap->skipped - 1] == '\n') {
			whole_lines++;
			*start = at;
		} else if (gap->skipped >= SHORT_TEXT && !others++ && !whole_lines) {
			*start = at;
		}
	}
	return whole_lines ? whole_lines : others;
}

/* Whether the record at the gap's start is as it was written, or can be made so. */
static bool mend(struct gap *gap)
{
	struct buffer *bytes = &gap->bytes;
	size_t start = 0;
	int places;

	if (!gap->skipped || (gap->only_text && gap->resumed))
		return true;
	/* Cut short, it would have been completed by the text that follows. */
	if (gap->only_text)
		return text_prefix_length(bytes_at(bytes->data + gap->record_size - 4, 4)) < 4;
	places = find_insertion(gap, &start);
	if (places == 1) {
		memmove(bytes->data + start, bytes->data + start + gap->skipped,
		        gap->record_size - start);
		gap->only_text = true;
	}
	return places <= 1;
}

static int cross_gap(struct reader *reader, struct gap *gap, const char *problem)
{
	const uint8_t *record;
	bool kept;

	add_to_gap(reader->source, gap, gap->record_size);
	if (find_resumption(reader, gap))
		return -1;
	kept = gap->record_size && mend(gap);
	record = gap->bytes.data;
	kept = kept && !vet_record(reader, &record) && !has_payload(record_type(record));
	if (kept && reader_take_outer(reader, record, gap->offset))
		return -1;
	if (!kept || gap->skipped) {
		uint64_t lost = gap->skipped + (kept ? 0 : gap->record_size);

		if (reader->salvaged.gaps++ < GAPS_TO_TELL)
			note("%s: offset %" PRIu64 ": skipped %" PRIu64 " bytes: %s",
			     reader->source->name, gap->offset + (kept ? gap->record_size : 0),
			     lost, problem);
		reader->salvaged.skipped_bytes += lost;
		reader->inflater.broken |=
			reader->inflater.stream && !(gap->only_text && (kept || !gap->record_size));
	}
	return starts_recording(reader->source->window) ? reader_refuse_second_recording(reader)
	                                                : 0;
}

static int recover(struct reader *reader, size_t record_size, const char *problem)
{
	struct gap gap = { .offset = reader->source->offset, .record_size = record_size };
	char *why = copy_string(problem);
	int status = cross_gap(reader, &gap, why);

	free(why);
	buffer_free(&gap.bytes);
	return status;
}

/* A killed recorder's last compressed record still holds whole blocks. */
static int take_cut_record(struct reader *reader)
{
	struct source *source = reader->source;
	struct bytes rest = source->window;

	if (rest.size > RECORD_HEADER_SIZE && !reader->big_endian &&
	    is_compressed(record_type(rest.data)))
		return inflate_record(reader, rest, source->offset);
	return 0;
}

/* A record that claims to run past the end may have a corrupt size, with whole ones after it. */
static bool records_follow(struct reader *reader)
{
	struct source *source = reader->source;
	struct source whole = *source;
	bool found = false;

	while (!found && source->window.size > RECORD_HEADER_SIZE) {
		source_consume(source, 1);
		source->limit = source->offset + source->window.size;
		found = run_starts_here(reader, RUN_TO_RESUME);
	}
	*source = whole;
	return found;
}

/* A sound sample that another follows needs no closer look. */
static int take_sound_samples(struct reader *reader)
{
	struct source *source = reader->source;
	struct bytes sound = source->window;
	const char *problem;
	size_t size = 0;

	sound.size = reader->draft || reader->big_endian || !sound.size
	                     ? 0
	                     : vet_samples(reader->published, sound);
	FOR_EACH_RECORD(sample, sound)
		size = (size_t)(sample - sound.data);
	sound.size = size;
	source_consume(source, size);
	return reader_take_records(reader, &sound, &problem);
}

/* Gives 1, or 0 at the end. */
static int salvage_record(struct reader *reader)
{
	struct source *source = reader->source;
	bool at_end;
	size_t size = framed_size(reader, 0, &at_end);
	const uint8_t *record;
	const char *problem;
	struct bytes after;

	if (at_end && !records_follow(reader))
		return take_cut_record(reader);
	if (!size)
		return recover(reader, 0, describe_garbage(source->window)) ? -1 : 1;
	if (source_need(source, size + RECORD_HEADER_SIZE))
		return -1;
	record = source->window.data;
	after = bytes_from(source->window, size);
	problem = vet_record(reader, &record);
	if (!problem && !has_payload(record_type(record)) && after.size >= RECORD_HEADER_SIZE &&
	    !frame_is_plausible(frame_of(reader, after.data)))
		problem = describe_garbage(after);
	if (problem)
		return recover(reader, size, problem) ? -1 : 1;
	source_consume(source, size);
	return reader_take_outer(reader, record, source->offset - size) ? -1 : 1;
}

int salvage_step(struct reader *reader)
{
	uint64_t until = reader->source->offset + reader->source->block_size;
	int status = 1;

	while (status > 0 && !reader->ended && reader->source->offset < until)
		status = take_sound_samples(reader) ? -1 : salvage_record(reader);
	return status;
}

void salvage_report(const struct reader *reader)
{
	const struct salvage_tally *tally = &reader->salvaged;

	if (tally->gaps)
		note("%s: recovered %" PRIu64 " samples; skipped %" PRIu64 " bytes at %" PRIu64
		     " damaged place%s",
		     reader->source->name, tally->samples, tally->skipped_bytes, tally->gaps,
		     tally->gaps == 1 ? "" : "s");
}
