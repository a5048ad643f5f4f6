#include "stream/in/file_header.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "format/header.h"
#include "format/layout.h"
#include "format/swap.h"
#include "stream/in/recorder.h"

#include <inttypes.h>

struct file {
	struct source *source;
	struct damage *damage;
	struct collector *collector;
	bool big_endian;
	struct file_header header;
	uint64_t size;
	uint64_t feature_bytes;
	uint64_t sections_end;
	struct buffer section;
	struct file_section initial_records; /* simpleperf's, or empty */
};

static bool is_inside(const struct file *file, struct file_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

static int load_section(struct file *file, struct file_section section)
{
	return source_read_at(file->source, section.offset, section.size, &file->section);
}

static struct file_section section_at(const struct file *file, const uint8_t *at)
{
	struct cursor cursor = { bytes_at(at, sizeof(struct file_section)), file->big_endian,
		                 false };
	uint64_t offset = cursor_u64(&cursor);

	return (struct file_section){ offset, cursor_u64(&cursor) };
}

static void swap_header(struct file_header *header)
{
	swap_words((uint8_t *)&header->size, sizeof(*header) - HEADER_MAGIC_SIZE);
	/* A 32-bit perf wrote the bitmap in its own words. Every recording has a host name. */
	if (!(header->features[0] & BIT(FEATURE_HOSTNAME)))
		for (size_t i = 0; i < COUNT_OF(header->features); i++)
			header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static int read_event(struct file *file, uint64_t offset)
{
	size_t attr_size = file->header.attr_stride - sizeof(struct file_section);
	uint8_t attr[ATTR_SIZE_MAX];
	struct file_section ids;

	if (load_section(file, (struct file_section){ offset, file->header.attr_stride }))
		return -1;
	memcpy(attr, file->section.data, attr_size);
	ids = section_at(file, file->section.data + attr_size);
	if (ids.size / 8 > ID_COUNT_MAX)
		return damage_fatal(file->damage, offset, "more than %d ids, which is the limit",
		                    ID_COUNT_MAX);
	if (!is_inside(file, ids))
		return damage_fatal(file->damage, offset,
		                    "truncated: an event's ids lie past the end");
	if (load_section(file, ids))
		return -1;
	if (file->big_endian) {
		swap_attr(attr, attr_size);
		swap_words(file->section.data, file->section.size);
	}
	return collector_add_event(file->collector, bytes_at(attr, attr_size),
	                           buffer_bytes(&file->section));
}

static int read_events(struct file *file)
{
	struct file_section attrs = file->header.attrs;
	uint64_t stride = file->header.attr_stride;

	if (stride < ATTR_SIZE_FIRST + sizeof(attrs) || stride > ATTR_SIZE_MAX + sizeof(attrs))
		return damage_fatal(file->damage, offsetof(struct file_header, attr_stride),
		                    "an attr size of %" PRIu64 " is outside the limits", stride);
	if (attrs.size / stride > EVENT_COUNT_MAX)
		return damage_fatal(file->damage, attrs.offset,
		                    "more than %d events, which is the limit", EVENT_COUNT_MAX);
	if (!is_inside(file, attrs))
		return damage_fatal(file->damage, file->size,
		                    "truncated inside the list of events");
	for (uint64_t at = 0; at + stride <= attrs.size; at += stride)
		if (read_event(file, attrs.offset + at))
			return -1;
	file->collector->events_repeat = attrs.size >= stride;
	return 0;
}

static bool is_build_id_table(const struct file *file)
{
	struct cursor cursor = { .rest = buffer_bytes(&file->section) };

	while (cursor.rest.size >= RECORD_HEADER_SIZE) {
		size_t size = head_of(cursor.rest.data, file->big_endian).size;

		if (size <= BUILD_ID_PATH_AT || size + 16 > RECORD_ALIGNED_MAX)
			return false;
		cursor_take(&cursor, size);
	}
	return !cursor.overrun && !cursor.rest.size;
}

/* The table's entries are BUILD_ID records, but for their type and their padding. */
static void read_build_ids(struct file *file)
{
	struct buffer *held = &file->collector->held;

	/* `perf inject -b` 6.12 writes such a table from a pipe. Its records have the ids too. */
	if (!is_build_id_table(file)) {
		note("%s: left out the build-id table, which is malformed", file->source->name);
		return;
	}
	for (size_t at = 0; at < file->section.size; at += record_size(file->section.data + at)) {
		uint8_t *entry = file->section.data + at;
		size_t start = held->size;
		struct bytes path;

		if (file->big_endian) {
			swap_record_header(entry);
			reverse_bytes(entry + RECORD_HEADER_SIZE, 4);
		}
		path = bytes_before_nul(bytes_from(record_bytes(entry), BUILD_ID_PATH_AT));
		store(entry, 4, RECORD_BUILD_ID);
		buffer_add(held, bytes_at(entry, BUILD_ID_PATH_AT));
		build_id_end(held, start, path);
	}
}

static void read_command_line(struct file *file)
{
	struct buffer list = { 0 };
	bool is_one_string = hiperf_command_line(buffer_bytes(&file->section), &list);

	collector_add_feature(file->collector, FEATURE_CMDLINE,
	                      is_one_string ? &list : &file->section);
	buffer_free(&list);
}

/* These can be as large as the program itself, and neither perf nor we read them. */
static bool is_bulk(uint64_t id)
{
	return id == FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE ||
	       id == FEATURE_SIMPLEPERF_ETM_BRANCH_LIST;
}

static int read_feature(struct file *file, uint64_t id, struct file_section section)
{
	if (id == FEATURE_SIMPLEPERF_INIT_MAP)
		file->initial_records = section;
	if (id == FEATURE_AUXTRACE || id == FEATURE_SIMPLEPERF_INIT_MAP || !id)
		return 0;
	if (is_bulk(id) && file->feature_bytes + section.size > FEATURE_SIZE_MAX / 2) {
		note("%s: left out the feature %s, which is over %d bytes", file->source->name,
		     feature_name(id), FEATURE_SIZE_MAX / 2);
		return 0;
	}
	file->feature_bytes += section.size;
	if (file->feature_bytes > FEATURE_SIZE_MAX)
		return damage_fatal(file->damage, section.offset,
		                    "more than %d bytes of features, which is the limit",
		                    FEATURE_SIZE_MAX);
	if (load_section(file, section))
		return -1;
	if (id == FEATURE_BUILD_ID)
		read_build_ids(file);
	else if (id == FEATURE_CMDLINE)
		read_command_line(file);
	else if (id != FEATURE_TRACING_DATA)
		collector_add_feature(file->collector, id, &file->section);
	else if (section.size &&
	         collector_add_tracing(file->collector, buffer_bytes(&file->section)))
		damage_defer(file->damage, error_message());
	return 0;
}

static void lose_features(struct file *file, const char *why)
{
	file->damage->features_lost = true;
	damage_defer(file->damage, why);
}

static int read_features(struct file *file)
{
	struct file_section entry = { file->header.data.offset + file->header.data.size,
		                      sizeof(entry) };

	for (uint64_t id = 0; id < FEATURE_LIMIT; id++) {
		struct file_section section = { UINT64_MAX, 0 };

		if (!(file->header.features[id / 64] >> id % 64 & 1))
			continue;
		if (is_inside(file, entry)) {
			if (load_section(file, entry))
				return -1;
			section = section_at(file, file->section.data);
		}
		entry.offset += entry.size;
		if (!is_inside(file, section)) {
			lose_features(file, "truncated: the header features after the records are "
			                    "incomplete");
			continue;
		}
		file->sections_end = MAX(file->sections_end, section.offset + section.size);
		if (read_feature(file, id, section))
			return -1;
	}
	return 0;
}

/* A finished file without records has the feature table where its first record would be. */
static bool is_finished_and_empty(struct file *file)
{
	struct file_section entry = { file->header.data.offset, sizeof(entry) };
	uint64_t features = 0;
	struct file_section first;

	for (size_t i = 0; i < COUNT_OF(file->header.features); i++)
		features += (uint64_t)__builtin_popcountll(file->header.features[i]);
	if (!features || !is_inside(file, entry) || load_section(file, entry))
		return false;
	first = section_at(file, file->section.data);
	return is_inside(file, first) && first.offset >= entry.offset + features * sizeof(entry);
}

/* File mode that went to a pipe or to stdout has the mark after its last section. */
static int look_for_unfinished_mark(struct file *file)
{
	struct file_section attrs = file->header.attrs;
	uint64_t end = MAX(file->sections_end, attrs.offset + attrs.size);

	if (file->size - end != UNFINISHED_MARK_SIZE)
		return 0;
	if (load_section(file, (struct file_section){ end, UNFINISHED_MARK_SIZE }))
		return -1;
	if (is_unfinished_mark(buffer_bytes(&file->section)))
		damage_defer(file->damage, UNFINISHED_MESSAGE);
	return 0;
}

static int read_sections(struct file *file)
{
	struct file_section data = file->header.data;
	bool is_cut;

	if (read_events(file))
		return -1;
	if (!data.size && !is_finished_and_empty(file))
		lose_features(file, "unfinished file (its data size field is 0): its writer was "
		                    "killed, or is still running");
	else if (!is_inside(file, data))
		lose_features(file, "truncated: the file ends inside its records, and the header "
		                    "features after them are lost");
	is_cut = file->damage->features_lost;
	source_seek(file->source, MIN(data.offset, file->size),
	            is_cut ? file->size : data.offset + data.size);
	if (is_cut)
		return 0;
	file->sections_end = data.offset + data.size;
	return read_features(file) ? -1 : look_for_unfinished_mark(file);
}

int file_header_read(struct intake *intake)
{
	struct source *source = intake->source;
	struct file file = { source, intake->damage, intake->collector,
		             .big_endian = intake->big_endian };
	int status;

	if (source_need(source, sizeof(file.header)))
		return -1;
	memcpy(&file.header, source->window.data, MIN(source->window.size, sizeof(file.header)));
	if (intake->big_endian)
		swap_header(&file.header);
	if (file.header.size != sizeof(file.header))
		return damage_fatal(intake->damage, HEADER_MAGIC_SIZE,
		                    "corrupt header: its size is %" PRIu64 ", not 16 or 104",
		                    file.header.size);
	if (source->window.size < sizeof(file.header))
		return damage_fatal(intake->damage, source->window.size,
		                    "truncated inside the header");
	/* The features are at the end, so a pipe has to be read whole first. */
	if (source_remember(source) || source_reach(source, UINT64_MAX, &file.size))
		return -1;
	collector_draft(intake->collector)->origin.file_mode = true;
	status = read_sections(&file);
	buffer_free(&file.section);
	if (status || recorder_adapt(intake))
		return -1;
	if (file.initial_records.size) {
		intake->next_section =
			(struct file_section){ source->offset, source->limit - source->offset };
		source_seek(source, file.initial_records.offset,
		            file.initial_records.offset + file.initial_records.size);
	}
	return 0;
}

int file_header_borrow(struct intake *intake, uint64_t size, struct source *lender)
{
	struct file file = { lender, intake->damage, intake->collector, .size = lender->file_size };
	struct preamble *draft = collector_draft(intake->collector);
	int status;

	memcpy(&file.header, lender->window.data, sizeof(file.header));
	status = read_events(&file) ? -1 : read_features(&file);
	buffer_free(&file.section);
	/* The lender's build ids and times are of its own samples. */
	intake->collector->held.size = 0;
	preamble_forget_time_range(draft);
	draft->origin.file_mode = true;
	source_consume(intake->source, size);
	return status;
}
