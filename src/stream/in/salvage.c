#include "stream/in/salvage.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/layout.h"

#include <inttypes.h>

enum {
	RUN_TO_RESUME = 3,
	EVIDENCE_MAX = MIB,
	SHORT_TEXT = 8, /* fewer printable bytes than this occur in any record, by chance */
};

/* The bytes from the last whole record up to where reading resumes. */
struct gap {
	uint64_t offset;
	size_t record_size; /* 0 if it does not start with a whole record */
	uint64_t skipped;   /* after that record */
	struct buffer bytes;
	bool only_text;
	bool resumed;
};

/* The size of the record `at` bytes into the window, if it is all there; else 0. */
static size_t whole_size(struct intake *intake, size_t at, bool *at_end)
{
	struct source *source = intake->source;
	struct record_head head;

	*at_end = source_need(source, at + RECORD_HEADER_SIZE) ||
	          source->window.size < at + RECORD_HEADER_SIZE;
	if (*at_end)
		return 0;
	if (!intake_head(intake, source->window.data + at, &head))
		return 0;
	*at_end = source_need(source, at + head.size) || source->window.size < at + head.size;
	return *at_end ? 0 : head.size;
}

/* Stricter than reading is, because here chance must not make a record. */
static bool is_convincing(struct intake *intake, const uint8_t *record)
{
	struct record_head head = head_of(record, intake->big_endian);
	const struct sample_plan *plan;

	if (dialect_owns(&intake->dialect, head))
		return head.size % 4 == 0 || head.type == SIMPLEPERF_SPLIT;
	if (!record_type_name(head.type) || intake_check(intake, &record))
		return false;
	if (record_type(record) == RECORD_FINISHED_ROUND ||
	    record_type(record) == RECORD_FINISHED_INIT)
		return record_size(record) == RECORD_HEADER_SIZE;
	if (!is_kernel_record(record))
		return !record_misc(record) || record_type(record) == RECORD_BUILD_ID;
	if (record_type(record) != RECORD_SAMPLE)
		return record_size(record) % 8 == 0;
	plan = &sample_event(collector_current(intake->collector), record)->plan;
	return plan->open_ended ||
	       align_up(sample_used_size(plan, record), 8) == record_size(record);
}

/* The size of a record at `at` whose type alone is wrong, if a convincing one follows it; else 0.
 */
static size_t stray_size(struct intake *intake, size_t at)
{
	const struct source *source = intake->source;
	size_t size = head_of(source->window.data + at, intake->big_endian).size;
	bool at_end;

	/* The window must hold the whole run. */
	if (size < RECORD_HEADER_SIZE || at + size + 2ul * RECORD_SIZE_MAX > SOURCE_WINDOW_MAX)
		return 0;
	if (!whole_size(intake, at + size, &at_end))
		return source->window.size == at + size ? size : 0;
	return is_convincing(intake, source->window.data + at + size) ? size : 0;
}

/* Whether `length` convincing records start at the window. A stray one may stand between two. */
static bool run_starts_here(struct intake *intake, int length)
{
	const struct source *source = intake->source;
	size_t at = 0;

	for (int found = 0; found < length;) {
		bool at_end;
		size_t size = whole_size(intake, at, &at_end);
		const uint8_t *record = source->window.data + at;

		if (size && is_convincing(intake, record)) {
			/* What follows these cannot be judged until they are taken. */
			if (intake_has_payload(intake, record) ||
			    head_of(record, intake->big_endian).type == RECORD_ATTR)
				return true;
			found++;
		} else if (!found || at_end ||
		           text_prefix_length(bytes_from(source->window, at)) >= SHORT_TEXT) {
			return found;
		} else if (!(size = stray_size(intake, at))) {
			return false;
		}
		at += size;
	}
	return true;
}

/* A sample that is about to be skipped, because too little around it is sound. */
static bool sample_starts_here(struct intake *intake)
{
	const struct bytes *window = &intake->source->window;
	bool at_end;

	return window->size >= RECORD_HEADER_SIZE &&
	       head_of(window->data, intake->big_endian).type == RECORD_SAMPLE &&
	       whole_size(intake, 0, &at_end) && is_convincing(intake, window->data);
}

static void add_to_gap(struct source *source, struct gap *gap, size_t size)
{
	if (gap->bytes.size < EVIDENCE_MAX)
		buffer_add(&gap->bytes, bytes_at(source->window.data, size));
	source_consume(source, size);
}

static int find_resumption(struct intake *intake, struct gap *gap)
{
	struct source *source = intake->source;

	for (gap->only_text = true;; gap->skipped++) {
		if (source_need(source, RECORD_HEADER_SIZE))
			return -1;
		if (!source->window.size || starts_recording(source->window))
			return 0;
		if (gap->record_size || gap->skipped)
			gap->resumed = run_starts_here(intake, gap->only_text ? 1 : RUN_TO_RESUME);
		if (gap->resumed)
			return 0;
		intake->damage->skipped_samples += sample_starts_here(intake);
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

static int tell_gap(struct intake *intake, const struct gap *gap, bool kept, const char *problem)
{
	uint64_t lost = gap->skipped + (kept ? 0 : gap->record_size);
	bool only_text = gap->only_text && (kept || !gap->record_size);

	intake->damage->skipped_bytes += lost;
	intake->damage->text_places += only_text && gap->resumed;
	if (!kept && gap->record_size)
		intake->damage->skipped_samples +=
			head_of(gap->bytes.data, intake->big_endian).type == RECORD_SAMPLE;
	intake->compression_broken |= intake->decompressor.stream && !only_text;
	error_set("skipped %" PRIu64 " bytes: %s", lost, problem);
	return damage_salvageable(intake->damage, gap->offset + (kept ? gap->record_size : 0),
	                          error_message());
}

static int cross_gap(struct intake *intake, struct gap *gap, const char *problem)
{
	const uint8_t *record;
	bool kept;

	add_to_gap(intake->source, gap, gap->record_size);
	if (find_resumption(intake, gap))
		return -1;
	record = gap->bytes.data;
	kept = gap->record_size && mend(gap) && !intake_has_payload(intake, record) &&
	       !intake_check(intake, &record);
	if (kept && intake_take(intake, record, gap->offset))
		return -1;
	if ((!kept || gap->skipped) && tell_gap(intake, gap, kept, problem))
		return -1;
	return starts_recording(intake->source->window) ? intake_refuse_second_recording(intake)
	                                                : 0;
}

/* Gets past the damage that the last failure was about. */
static int recover(struct intake *intake, size_t record_size)
{
	struct gap gap = { .offset = intake->source->offset, .record_size = record_size };
	char *why = copy_string(error_message());
	int status = cross_gap(intake, &gap, why);

	free(why);
	buffer_free(&gap.bytes);
	return status;
}

/* A killed recorder's last compressed record still holds whole blocks. */
static int take_cut_record(struct intake *intake)
{
	struct source *source = intake->source;
	struct bytes rest = source->window;

	if (rest.size > RECORD_HEADER_SIZE && !intake->big_endian &&
	    is_compressed(record_type(rest.data)))
		return intake_decompress(intake, rest, source->offset);
	return 0;
}

/* A record that claims to run past the end may have a corrupt size, with whole ones after it. */
static bool records_follow(struct intake *intake)
{
	struct source *source = intake->source;
	struct source whole = *source;
	bool found = false;

	while (!found && source->window.size > RECORD_HEADER_SIZE) {
		source_consume(source, 1);
		source->limit = source->offset + source->window.size;
		found = run_starts_here(intake, RUN_TO_RESUME);
	}
	*source = whole;
	return found;
}

/* A sound sample that another follows needs no closer look. */
static int take_sound_samples(struct intake *intake)
{
	struct source *source = intake->source;
	struct bytes sound =
		bytes_at(source->window.data, intake_measure_samples(intake, source->window));
	size_t size = 0;

	FOR_EACH_RECORD(sample, sound)
		size = (size_t)(sample - sound.data);
	source_consume(source, size);
	return intake_take_samples(intake, bytes_at(sound.data, size));
}

/* A record is suspect if what follows it is no record: the damage may have begun inside it. */
static int check_with_next(struct intake *intake, const uint8_t **record, size_t size)
{
	struct bytes after = bytes_from(intake->source->window, size);
	bool has_payload = intake_has_payload(intake, *record);
	struct record_head next;

	if (intake_check(intake, record))
		return -1;
	if (has_payload || after.size < RECORD_HEADER_SIZE ||
	    intake_head(intake, after.data, &next))
		return 0;
	return fail_for_garbage(after);
}

/* Gives 1, or 0 at the end. */
static int salvage_record(struct intake *intake)
{
	struct source *source = intake->source;
	bool at_end;
	size_t size = whole_size(intake, 0, &at_end);
	const uint8_t *record;

	if (at_end && !records_follow(intake))
		return take_cut_record(intake);
	if (source_need(source, size + RECORD_HEADER_SIZE))
		return -1;
	record = source->window.data;
	if (size ? check_with_next(intake, &record, size) : fail_for_garbage(source->window))
		return recover(intake, size) ? -1 : 1;
	source_consume(source, size);
	return intake_take(intake, record, source->offset - size) ? -1 : 1;
}

int salvage_step(struct intake *intake)
{
	uint64_t until = intake->source->offset + intake->source->block_size;
	int status = 1;

	while (status > 0 && !intake->ended && intake->source->offset < until)
		status = take_sound_samples(intake) ? -1 : salvage_record(intake);
	return status;
}
