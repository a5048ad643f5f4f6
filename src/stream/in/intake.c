#include "stream/in/intake.h"

#include "base/memory.h"
#include "format/layout.h"

#include <inttypes.h>

enum { TRACING_RECORD_SIZE_MAX = 16 };

bool intake_head(const struct intake *intake, const uint8_t *at, struct record_head *head)
{
	*head = head_of(at, intake->big_endian);
	if (!dialect_owns(&intake->dialect, *head))
		return head_is_plausible(*head);
	if (intake_has_payload(intake, at))
		head->size = RECORD_HEADER_SIZE;
	return head->size >= RECORD_HEADER_SIZE;
}

/* Old simpleperf has the tracing data inside the record, which is longer than perf's then. */
static bool has_trailing_payload(struct record_head head)
{
	return head.type == RECORD_AUXTRACE ||
	       (head.type == RECORD_TRACING_DATA && head.size <= TRACING_RECORD_SIZE_MAX);
}

bool intake_has_payload(const struct intake *intake, const uint8_t *record)
{
	struct record_head head = head_of(record, intake->big_endian);

	/* All but the head of a simpleperf record that is over 64 KB counts as one. */
	if (is_simpleperf_type(head.type))
		return record_misc(record);
	return has_trailing_payload(head);
}

int intake_check(struct intake *intake, const uint8_t **record)
{
	static const struct preamble no_events;
	struct record_head head = head_of(*record, intake->big_endian);
	bool describes = head.type == RECORD_ATTR || head.type == RECORD_FEATURE;
	/* Asking for the events after each of many ATTRs would take quadratic time. */
	const struct preamble *preamble =
		describes ? &no_events : collector_current(intake->collector);

	if (intake->bare &&
	    (describes || head.type == RECORD_TRACING_DATA || head.type == RECORD_EVENT_UPDATE))
		return fail("a %s does not belong in this part of a directory",
		            record_type_name(head.type));
	if (dialect_owns(&intake->dialect, head))
		return 0;
	if (!intake->big_endian) {
		*record = dialect_translate(&intake->dialect, preamble, *record, &intake->native);
		return validate_record(preamble, *record);
	}
	buffer_set(&intake->native, bytes_at(*record, head.size));
	*record = intake->native.data;
	return validate_and_swap(preamble, intake->native.data);
}

/* A later perf aborts on a size that is no multiple of 8. Features are not padded, by design. */
static const uint8_t *padded(struct intake *intake, const uint8_t *record, struct buffer *copy)
{
	struct location location = { .body_end = record_size(record) };

	if (record_size(record) % 8 == 0 || record_size(record) > RECORD_ALIGNED_MAX ||
	    record_type(record) == RECORD_FEATURE)
		return record;
	if (record_type(record) != RECORD_SAMPLE && is_kernel_record(record))
		location = record_locate(collector_current(intake->collector), record);
	buffer_set(copy, bytes_at(record, location.body_end));
	record_pad(copy, 0);
	buffer_add(copy, location.trailer);
	return record_end(copy, 0);
}

static int add_tracing(struct intake *intake, struct bytes data, uint64_t offset)
{
	if (!collector_add_tracing(intake->collector, data))
		return 0;
	return damage_salvageable(intake->damage, offset, error_message());
}

static int check_perf_reads(struct intake *intake, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (!intake->damage->strict || (type < RECORD_TYPE_LIMIT && type != RECORD_TRACING_DATA))
		return 0;
	return damage_repaired(intake->damage, "perf gives up at another recorder's own records; "
	                                       "perf-cat translates the file");
}

/* For a record that is neither compressed nor followed by a payload. */
static int take_plain(struct intake *intake, const uint8_t *record)
{
	struct buffer copy = { 0 };
	int status;

	if (check_perf_reads(intake, record))
		return -1;
	if (dialect_drops(&intake->dialect, record))
		return 0;
	if (record_type(record) == RECORD_TRACING_DATA)
		return add_tracing(intake, simpleperf_wrapped(record_bytes(record)),
		                   intake->source->offset);
	status = collector_take(intake->collector, padded(intake, record, &copy));
	intake->damage->kept_samples += record_type(record) == RECORD_SAMPLE;
	buffer_free(&copy);
	return status;
}

size_t intake_measure_samples(const struct intake *intake, struct bytes bytes)
{
	const struct collector *collector = intake->collector;

	if (!bytes.size || !collector->published || collector->draft || intake->big_endian ||
	    dialect_rewrites_samples(&intake->dialect))
		return 0;
	return measure_sound_samples(collector->published, bytes);
}

int intake_take_samples(struct intake *intake, struct bytes samples)
{
	if (intake->damage->salvage)
		FOR_EACH_RECORD(sample, samples)
			intake->damage->kept_samples++;
	return stage_samples(intake->collector->to, samples);
}

/*
 * Takes plain records from the front of `*bytes`. It stops before one that is not plain, not
 * whole or not sound, and the caller finds out which.
 */
static int take_plain_records(struct intake *intake, struct bytes *bytes)
{
	while (bytes->size >= RECORD_HEADER_SIZE) {
		const uint8_t *record = bytes->data;
		struct record_head head;
		size_t size = record_type(record) == RECORD_SAMPLE
		                      ? intake_measure_samples(intake, *bytes)
		                      : 0;

		if (size) {
			*bytes = bytes_from(*bytes, size);
			if (intake_take_samples(intake, bytes_at(record, size)))
				return -1;
			continue;
		}
		if (!intake_head(intake, record, &head) || head.size > bytes->size ||
		    is_compressed(head.type) || intake_has_payload(intake, record) ||
		    intake_check(intake, &record))
			break;
		if (take_plain(intake, record))
			return -1;
		*bytes = bytes_from(*bytes, head.size);
	}
	return 0;
}

static int damage_inside(struct intake *intake, uint64_t offset)
{
	error_set("inside the compressed data: %s", error_message());
	return damage_salvageable(intake->damage, offset, error_message());
}

static int give_up_compression(struct intake *intake, uint64_t offset)
{
	intake->compression_broken = true;
	intake->damage->skipped_bytes += intake->decompressor.output.size;
	intake->decompressor.output.size = 0;
	return damage_inside(intake, offset);
}

static int take_decompressed(struct intake *intake, uint64_t offset)
{
	struct buffer *output = &intake->decompressor.output;
	struct bytes rest = buffer_bytes(output);
	struct record_head head;

	for (;;) {
		const uint8_t *record;

		if (take_plain_records(intake, &rest))
			return -1;
		record = rest.data;
		if (rest.size < RECORD_HEADER_SIZE || !intake_head(intake, record, &head) ||
		    head.size > rest.size)
			break;
		if (!intake_check(intake, &record))
			error_set("a record that perf never compresses");
		if (damage_inside(intake, offset))
			return -1;
		intake->damage->skipped_bytes += head.size;
		intake->damage->skipped_samples += head.type == RECORD_SAMPLE;
		rest = bytes_from(rest, head.size);
	}
	buffer_drop_front(output, output->size - rest.size);
	if (output->size < RECORD_HEADER_SIZE || intake_head(intake, output->data, &head))
		return 0;
	fail_for_garbage(buffer_bytes(output));
	return give_up_compression(intake, offset);
}

int intake_decompress(struct intake *intake, struct bytes record, uint64_t offset)
{
	if (!intake->decompressor.stream && !intake->damage->features_lost &&
	    !collector_current(intake->collector)->origin.compressed &&
	    damage_repaired(intake->damage,
	                    "compressed records come without the feature that announces them"))
		return -1;
	decompressor_feed(&intake->decompressor, record);
	while (!intake->compression_broken) {
		int status = decompressor_step(&intake->decompressor);

		if (!status)
			return 0;
		if (status < 0 ? give_up_compression(intake, offset)
		               : take_decompressed(intake, offset))
			return -1;
	}
	intake->damage->skipped_bytes += record.size;
	return 0;
}

/* `to` is NULL for a payload that goes to the stages. */
static int pass_payload(struct intake *intake, uint64_t size, struct buffer *to)
{
	struct source *source = intake->source;

	while (size) {
		struct bytes piece;

		if (source_need(source, 1))
			return -1;
		piece = bytes_at(source->window.data, MIN(size, source->window.size));
		if (!piece.size)
			return fail("%s: the file shrank while it was read", source->name);
		if (to)
			buffer_add(to, piece);
		else if (stage_payload(intake->collector->to, piece))
			return -1;
		source_consume(source, piece.size);
		size -= piece.size;
	}
	return 0;
}

static int take_tracing_data(struct intake *intake, const uint8_t *record, uint64_t offset)
{
	struct buffer data = { 0 };
	int status = pass_payload(intake, record_payload_size(record), &data);

	collector_draft(intake->collector)->long_tracing_header = record_size(record) > 12;
	status = status ? status : add_tracing(intake, buffer_bytes(&data), offset);
	buffer_free(&data);
	return status;
}

static int take_hardware_trace(struct intake *intake, const uint8_t *record, uint64_t offset)
{
	if (!collector_current(intake->collector)->event_count)
		return damage_fatal(intake->damage, offset,
		                    "hardware trace data comes before any event");
	if (collector_publish(intake->collector) || stage_record(intake->collector->to, record))
		return -1;
	return pass_payload(intake, record_payload_size(record), NULL);
}

/* Waits until all of a payload is there. If it never comes, the intake has ended. */
static int await_payload(struct intake *intake, uint64_t size, uint64_t offset)
{
	struct source *source = intake->source;
	uint64_t end = source->offset + size;
	uint64_t reached = 0;

	if ((size <= SOURCE_WINDOW_MAX && source_need(source, size)) ||
	    source_reach(source, end, &reached))
		return -1;
	if (MIN(reached, source->limit) >= end)
		return 0;
	intake->ended = true;
	intake->damage->skipped_bytes += MIN(reached, source->limit) - offset;
	return damage_salvageable(intake->damage, offset, "truncated inside a record's payload");
}

/* The record goes nowhere until all of its payload is there, so that the output stays valid. */
static int take_with_payload(struct intake *intake, const uint8_t *record, uint64_t offset)
{
	uint64_t size = record_payload_size(record);
	bool tracing = record_type(record) == RECORD_TRACING_DATA;

	if (size > (tracing ? FEATURE_SIZE_MAX : PAYLOAD_SIZE_MAX))
		return damage_fatal(intake->damage, offset,
		                    "%s of %" PRIu64 " bytes is over the limit",
		                    tracing ? "tracing data" : "a hardware trace block", size);
	if (await_payload(intake, size, offset))
		return -1;
	if (intake->ended)
		return 0;
	return tracing ? take_tracing_data(intake, record, offset)
	               : take_hardware_trace(intake, record, offset);
}

static int skip_long_record(struct intake *intake, const uint8_t *record, uint64_t offset)
{
	uint64_t size = simpleperf_record_size(record) - RECORD_HEADER_SIZE;

	if (take_plain(intake, record) || await_payload(intake, size, offset))
		return -1;
	if (!intake->ended)
		source_seek(intake->source, intake->source->offset + size, intake->source->limit);
	return 0;
}

int intake_take(struct intake *intake, const uint8_t *record, uint64_t offset)
{
	uint32_t type = record_type(record);
	uint8_t *copy;
	int status;

	if (is_simpleperf_type(type) && record_misc(record))
		return skip_long_record(intake, record, offset);
	if (!has_trailing_payload(head_of(record, false)) && !is_compressed(type))
		return take_plain(intake, record);
	/* The window may move, and the records inside may be rewritten in the same buffer. */
	copy = copy_bytes(record, record_size(record));
	status = is_compressed(type) ? intake_decompress(intake, record_bytes(copy), offset)
	                             : take_with_payload(intake, copy, offset);
	free(copy);
	return status;
}

int intake_enter_next_section(struct intake *intake)
{
	struct source *source = intake->source;
	struct file_section next = intake->next_section;
	uint64_t offset = source->offset;
	size_t rest = source->window.size + intake->decompressor.output.size;

	decompressor_free(&intake->decompressor);
	intake->decompressor = (struct decompressor){ 0 };
	intake->compression_broken = intake->ended = false;
	intake->next_section = (struct file_section){ 0 };
	source_seek(source, next.offset, next.offset + next.size);
	intake->damage->skipped_bytes += rest;
	return rest ? damage_salvageable(intake->damage, offset, "a section ends inside a record")
	            : 0;
}

int intake_refuse_second_recording(struct intake *intake)
{
	return damage_fatal(intake->damage, intake->source->offset,
	                    "a second recording starts here, as if two were joined with cat; "
	                    "merge recordings with `perf-cat A B`");
}

int intake_take_window(struct intake *intake)
{
	struct source *source = intake->source;

	for (;;) {
		struct bytes rest = source->window;
		int status = take_plain_records(intake, &rest);
		const uint8_t *record = rest.data;
		struct record_head head;
		bool plausible;

		source_consume(source, source->window.size - rest.size);
		if (status || rest.size < RECORD_HEADER_SIZE)
			return status;
		if (starts_recording(rest))
			return intake_refuse_second_recording(intake);
		plausible = intake_head(intake, record, &head);
		if (plausible && head.size > rest.size)
			return 0;
		if (plausible ? intake_check(intake, &record) : fail_for_garbage(rest))
			return damage_salvageable(intake->damage, source->offset, error_message());
		source_consume(source, head.size);
		if (intake_take(intake, record, source->offset - head.size))
			return -1;
	}
}

void intake_free(struct intake *intake)
{
	dialect_free(&intake->dialect);
	buffer_free(&intake->native);
	decompressor_free(&intake->decompressor);
}
