/*
 * The file is: header, events, a spare preamble, records, features.
 *
 * The features, with the events' names and the tracing data, can only be written last. So that a
 * killed tool does not lose them, the spare preamble has them as the records of pipe mode, and
 * until the file is complete its header says that the records start there.
 */
#include "stream/out/file_writer.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"
#include "format/header.h"
#include "format/stat.h"
#include "stream/descriptors.h"
#include "stream/out/encoder.h"
#include "stream/out/preamble_records.h"
#include "stream/sweeps.h"

#include <errno.h>
#include <limits.h>

struct file_writer {
	struct encoder encoder;
	struct output *destination;
	struct output staging; /* for a destination that cannot seek */

	struct file_header header;
	uint64_t records_offset;
	size_t events_written;
	struct preamble *features; /* each with its first value */
	struct time_range times;
	struct table build_ids;
	struct buffer auxtrace_index;
	bool has_stray_ids; /* which a sole event takes, but not one of several */
	bool has_stat;
	bool has_auxtrace;
};

/* perf refuses a file whose attrs are larger than its own, so zeros at the end are left off. */
static size_t common_attr_size(const struct preamble *preamble)
{
	size_t size = ATTR_SIZE_FIRST;

	FOR_EACH_EVENT(event, preamble) {
		size_t tail = event->attr_tail.size;

		while (tail && !event->attr_tail.data[tail - 1])
			tail--;
		size = MAX(size,
		           tail ? ATTR_SIZE_BASE + tail : MIN(event->attr.size, ATTR_SIZE_BASE));
	}
	return align_up(size, 8);
}

static int write_events(struct file_writer *writer)
{
	const struct preamble *preamble = writer->encoder.stage.in;
	size_t attr_size = common_attr_size(preamble);
	struct buffer *attrs = &writer->encoder.stage.made;

	attrs->size = 0;
	FOR_EACH_EVENT(event, preamble) {
		struct file_section ids = { output_size(writer->encoder.output), event->ids.size };

		event_add_attr(event, attr_size, attrs);
		buffer_add(attrs, BYTES_OF(ids));
		if (output_write(writer->encoder.output, buffer_bytes(&event->ids)))
			return -1;
	}
	writer->events_written = preamble->event_count;
	writer->header.attr_stride = attr_size + sizeof(struct file_section);
	writer->header.attrs =
		(struct file_section){ output_size(writer->encoder.output), attrs->size };
	return output_write(writer->encoder.output, buffer_bytes(attrs));
}

/* The descriptors follow the events, and so are left alone. */
static void copy_features(struct preamble *to, const struct preamble *from)
{
	for (size_t i = 0; i < from->feature_count; i++) {
		const struct feature *feature = &from->features[i];

		if (feature->id != FEATURE_EVENT_DESC && feature->id != FEATURE_GROUP_DESC)
			preamble_set_feature(to, feature->id, buffer_bytes(&feature->body));
	}
}

static int write_header(struct file_writer *writer)
{
	return output_rewrite(writer->encoder.output, BYTES_OF(writer->header), 0);
}

static int write_spare_preamble(struct file_writer *writer)
{
	static const struct stage_ops ops = { .record = encoder_record, .payload = encoder_write };
	struct encoder plain = { .stage.ops = &ops, .output = writer->encoder.output };

	writer->header.data.offset = output_size(plain.output);
	if (preamble_send(writer->encoder.stage.in, NULL, &plain.stage))
		return -1;
	writer->records_offset = output_size(plain.output);
	return write_header(writer);
}

static int begin(struct file_writer *writer)
{
	writer->encoder.output = writer->destination;
	if (!output_is_file(writer->destination)) {
		writer->encoder.output = &writer->staging;
		if (output_open_temporary(writer->encoder.output))
			return -1;
	}
	if (output_write(writer->encoder.output, BYTES_OF(writer->header)) || write_events(writer))
		return -1;
	copy_features(writer->features, writer->encoder.stage.in);
	return write_spare_preamble(writer);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct file_writer *writer = (struct file_writer *)stage;

	if (before && writer->has_stray_ids && stage->in->event_count > 1)
		return fail("an event that is described late cannot move to the front of a file, "
		            "since the records before it have unknown ids");
	if (!before && begin(writer))
		return -1;
	FOR_EACH_EVENT(event, stage->in) {
		stage->made.size = 0;
		if (name_is_unannounced(event, before) &&
		    stage_record(stage, name_update_build(&stage->made, event)))
			return -1;
	}
	return 0;
}

static void watch_id(struct file_writer *writer, uint64_t id)
{
	writer->has_stray_ids |= id && !id_owner(writer->encoder.stage.in, id);
}

static int write_samples(struct stage *stage, struct bytes samples)
{
	struct file_writer *writer = (struct file_writer *)stage;
	size_t id_offset =
		stage->in->event_count == 1 ? plan_id_offset(&stage->in->events->plan) : 0;
	struct time_range times = writer->times;

	FOR_EACH_RECORD(sample, samples) {
		time_range_add(&times, sample_time(stage->in, sample));
		if (id_offset)
			watch_id(writer, load64(sample + id_offset));
	}
	writer->times = times;
	return encoder_samples(stage, samples);
}

static void keep_build_id(struct file_writer *writer, const uint8_t *record)
{
	struct buffer *entry = &writer->encoder.stage.made;
	size_t length = strlen(build_id_path(record));

	buffer_set(entry, bytes_at(record, BUILD_ID_PATH_AT + length));
	buffer_add_zeros(entry, align_up(length + 1, 64) - length);
	store(entry->data, 4, 0);
	store(entry->data + 6, 2, entry->size);
	table_obtain(&writer->build_ids, buffer_bytes(entry), 0);
}

static int write_record(struct stage *stage, const uint8_t *record)
{
	struct file_writer *writer = (struct file_writer *)stage;
	uint32_t type = record_type(record);

	if (type == RECORD_BUILD_ID && strlen(build_id_path(record)) < PATH_MAX - 64) {
		keep_build_id(writer, record);
		return 0;
	}
	/* The header holds a feature's first value. A change, such as a clock step, stays in place.
	 */
	if (type == RECORD_FEATURE &&
	    !preamble_feature(writer->features, feature_record_id(record)).data) {
		preamble_set_feature(writer->features, feature_record_id(record),
		                     feature_record_body(record));
		return 0;
	}
	if (type == RECORD_AUXTRACE) {
		if (encoder_flush(stage))
			return -1;
		buffer_add_u64(&writer->auxtrace_index, output_size(writer->encoder.output));
		buffer_add_u64(&writer->auxtrace_index, record_size(record));
	}
	watch_id(writer, record_id(stage->in, record));
	writer->has_stat |= is_stat_record(record);
	writer->has_auxtrace |= type == RECORD_AUXTRACE_INFO || type == RECORD_AUXTRACE;
	return encoder_record(stage, record);
}

/* Adds the features that only a file has, or that only the whole recording can tell. */
static void complete_features(struct file_writer *writer, struct preamble *preamble)
{
	const struct bytes empty = { 0 };
	struct buffer body = { 0 };

	copy_features(preamble, writer->features);
	encoder_announce(&writer->encoder, preamble);
	descriptors_complete_tracing(preamble);
	if (preamble->tracing.size)
		preamble_set_feature(preamble, FEATURE_TRACING_DATA,
		                     buffer_bytes(&preamble->tracing));
	if (!preamble_feature(preamble, FEATURE_EVENT_DESC).data)
		descriptors_write_names(preamble);
	descriptors_refresh(preamble);
	descriptors_mark_branch_table(preamble);
	if (writer->has_stat)
		preamble_set_feature(preamble, FEATURE_STAT, empty);
	if (writer->times.last || preamble_feature(preamble, FEATURE_SAMPLE_TIME).data)
		preamble_set_feature(preamble, FEATURE_SAMPLE_TIME, BYTES_OF(writer->times));

	TABLE_FOR_EACH(void, entry, &writer->build_ids)
		buffer_add(&body, table_key(entry));
	if (body.size)
		preamble_set_feature(preamble, FEATURE_BUILD_ID, buffer_bytes(&body));
	body.size = 0;
	buffer_add_u64(&body, writer->auxtrace_index.size / sizeof(struct file_section));
	buffer_add(&body, buffer_bytes(&writer->auxtrace_index));
	if (writer->has_auxtrace)
		preamble_set_feature(preamble, FEATURE_AUXTRACE, buffer_bytes(&body));
	buffer_free(&body);
}

static int compare_features(const void *a, const void *b)
{
	return COMPARE(((const struct feature *)a)->id, ((const struct feature *)b)->id);
}

static int write_features(struct file_writer *writer, struct preamble *preamble)
{
	struct output *output = writer->encoder.output;
	struct file_section section = {
		output_size(output) + preamble->feature_count * sizeof(section), 0
	};

	sort_array(preamble->features, preamble->feature_count, sizeof(struct feature),
	           compare_features);
	for (size_t i = 0; i < preamble->feature_count; i++) {
		uint64_t id = preamble->features[i].id;

		writer->header.features[id / 64] |= BIT(id % 64);
		section = (struct file_section){ section.offset + section.size,
			                         preamble->features[i].body.size };
		if (output_write(output, BYTES_OF(section)))
			return -1;
	}
	for (size_t i = 0; i < preamble->feature_count; i++)
		if (output_write(output, buffer_bytes(&preamble->features[i].body)))
			return -1;
	return 0;
}

static int copy_staging(struct file_writer *writer)
{
	struct buffer *block = &writer->encoder.stage.made;

	for (uint64_t at = 0; at < writer->staging.written; at += block->size) {
		size_t size = MIN(writer->staging.written - at, 128 * KIB);

		block->size = 0;
		if (read_fully_at(writer->staging.fd, buffer_extend(block, size), size, at))
			return fail("%s: %s", writer->staging.name, strerror(errno));
		if (output_write(writer->destination, buffer_bytes(block)))
			return -1;
	}
	return 0;
}

static int finish(struct stage *stage)
{
	struct file_writer *writer = (struct file_writer *)stage;
	struct output *output = writer->encoder.output;
	struct file_header *header = &writer->header;
	struct preamble *preamble;
	int status;

	if (encoder_flush(stage))
		return -1;
	/* A data size of 0 would say that the recorder was killed. */
	if (output_size(output) == writer->records_offset &&
	    encoder_record(stage, finished_round_record))
		return -1;
	/* If the tool dies from here on, the features must not be taken for records. */
	header->data.size = output_size(output) - header->data.offset;
	if (write_header(writer))
		return -1;
	header->data = (struct file_section){ writer->records_offset,
		                              output_size(output) - writer->records_offset };
	preamble = preamble_copy(stage->in);
	complete_features(writer, preamble);
	status = write_features(writer, preamble);
	preamble_free(preamble);
	if (status || (writer->events_written < stage->in->event_count && write_events(writer)))
		return -1;
	if (write_header(writer))
		return -1;
	return copy_staging(writer);
}

static void release(struct stage *stage)
{
	struct file_writer *writer = (struct file_writer *)stage;

	encoder_release(stage);
	output_free(&writer->staging);
	preamble_free(writer->features);
	table_clear(&writer->build_ids, NULL);
	buffer_free(&writer->auxtrace_index);
}

struct stage *file_writer_new(struct output *output, int level)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = write_samples,
		.record = write_record,
		.payload = encoder_write,
		.flush = encoder_flush_output,
		.finish = finish,
		.release = release,
	};
	struct file_writer *writer = stage_new(&ops, sizeof(*writer), NULL);

	writer->destination = output;
	writer->encoder.level = level;
	writer->header = file_header_new(sizeof(writer->header));
	writer->features = preamble_new();
	return &writer->encoder.stage;
}
