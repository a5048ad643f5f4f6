/* File mode keeps the preamble in sections, before and after the records. */
#include "base/memory.h"
#include "format/bodies.h"
#include "format/header.h"
#include "format/swap.h"
#include "stream/in/internal.h"

#include <inttypes.h>

struct file {
	struct reader *reader;
	struct file_header header;
	uint64_t size;
	struct buffer section;
};

static bool is_inside(const struct file *file, struct file_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

static int load_section(struct file *file, struct file_section section)
{
	return source_read_at(file->reader->source, section.offset, section.size, &file->section);
}

static struct file_section section_at(const struct file *file, const uint8_t *at)
{
	struct cursor cursor = { bytes_at(at, sizeof(struct file_section)),
		                 file->reader->big_endian, false };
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
		return reader_fail(file->reader, offset, "more than %d ids, which is the limit",
		                   ID_COUNT_MAX);
	if (!is_inside(file, ids))
		return reader_fail(file->reader, offset,
		                   "truncated: an event's ids lie past the end");
	if (load_section(file, ids))
		return -1;
	if (file->reader->big_endian) {
		swap_attr(attr, attr_size);
		swap_words(file->section.data, file->section.size);
	}
	return collect_event(file->reader, bytes_at(attr, attr_size), buffer_bytes(&file->section));
}

static int read_events(struct file *file)
{
	struct file_section attrs = file->header.attrs;
	uint64_t stride = file->header.attr_stride;

	if (stride < ATTR_SIZE_FIRST + sizeof(attrs) || stride > ATTR_SIZE_MAX + sizeof(attrs))
		return reader_fail(file->reader, offsetof(struct file_header, attr_stride),
		                   "an attr size of %" PRIu64 " is outside the limits", stride);
	if (attrs.size / stride > EVENT_COUNT_MAX)
		return reader_fail(file->reader, attrs.offset,
		                   "more than %d events, which is the limit", EVENT_COUNT_MAX);
	if (!is_inside(file, attrs))
		return reader_fail(file->reader, file->size, "truncated inside the list of events");
	for (uint64_t at = 0; at + stride <= attrs.size; at += stride)
		if (read_event(file, attrs.offset + at))
			return -1;
	file->reader->preamble_repeats = attrs.size >= stride;
	return 0;
}

/* The table's entries are BUILD_ID records, but for their type and their padding. */
static bool read_build_ids(struct file *file)
{
	struct buffer *startup = &file->reader->held;
	struct cursor cursor = { .rest = buffer_bytes(&file->section) };

	while (cursor.rest.size >= RECORD_HEADER_SIZE) {
		size_t size = frame_of(file->reader, cursor.rest.data).size;
		uint8_t *entry = (uint8_t *)cursor_take(&cursor, size).data;
		size_t start = startup->size;
		struct bytes path;

		if (cursor.overrun || size <= BUILD_ID_PATH_AT || size + 16 > RECORD_ALIGNED_MAX)
			return false;
		if (file->reader->big_endian) {
			swap_record_header(entry);
			reverse_bytes(entry + RECORD_HEADER_SIZE, 4);
		}
		path = bytes_before_nul(bytes_from(bytes_at(entry, size), BUILD_ID_PATH_AT));
		store(entry, 4, RECORD_BUILD_ID);
		buffer_add(startup, bytes_at(entry, BUILD_ID_PATH_AT));
		build_id_end(startup, start, path);
	}
	return !cursor.rest.size;
}

static int read_feature(struct file *file, uint64_t id, struct file_section section)
{
	if (id == FEATURE_AUXTRACE || !id)
		return 0;
	if (load_section(file, section))
		return -1;
	if (id == FEATURE_TRACING_DATA)
		return section.size ? collect_tracing(file->reader, buffer_bytes(&file->section))
		                    : 0;
	if (id != FEATURE_BUILD_ID)
		return collect_feature(file->reader, id, &file->section);
	if (read_build_ids(file))
		return 0;
	return reader_fail_salvageable(file->reader, section.offset,
	                               "the build-id table is malformed");
}

/* Damage here is told after the records, which do not depend on it and come first in the file. */
static int read_features(struct file *file)
{
	struct reader *reader = file->reader;
	struct file_section entry = { file->header.data.offset + file->header.data.size,
		                      sizeof(entry) };
	uint64_t total = 0;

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
			reader->early_end =
				"truncated: the header features after the records are incomplete";
			continue;
		}
		total += section.size;
		if (total > FEATURE_SIZE_MAX)
			return reader_fail(reader, section.offset,
			                   "more than %d bytes of features, which is the limit",
			                   FEATURE_SIZE_MAX);
		if (read_feature(file, id, section) && !reader->damage)
			return -1;
		if (reader->damage && !reader->late_damage)
			reader->late_damage = copy_string(reader->damage);
		replace_string(&reader->damage, NULL);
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

static int read_sections(struct file *file)
{
	struct reader *reader = file->reader;
	struct file_section data = file->header.data;

	if (read_events(file))
		return -1;
	if (!data.size && !is_finished_and_empty(file))
		reader->early_end = "unfinished file (its data size field is 0): perf record was "
				    "killed, or is still running";
	else if (!is_inside(file, data))
		reader->early_end = "truncated: the file ends inside its records, and the header "
				    "features after them are lost";
	source_seek(reader->source, MIN(data.offset, file->size),
	            reader->early_end ? file->size : data.offset + data.size);
	return reader->early_end ? 0 : read_features(file);
}

int read_file_header(struct reader *reader)
{
	struct source *source = reader->source;
	struct file file = { .reader = reader };
	int status;

	if (source_need(source, sizeof(file.header)))
		return -1;
	memcpy(&file.header, source->window.data, MIN(source->window.size, sizeof(file.header)));
	if (reader->big_endian)
		swap_header(&file.header);
	if (file.header.size != sizeof(file.header))
		return reader_fail(reader, HEADER_MAGIC_SIZE,
		                   "corrupt header: its size is %" PRIu64 ", not 16 or 104",
		                   file.header.size);
	if (source->window.size < sizeof(file.header))
		return reader_fail(reader, source->window.size, "truncated inside the header");
	/* The features are at the end, so a pipe has to be read whole first. */
	if (source_remember(source) || source_reach(source, UINT64_MAX, &file.size))
		return -1;
	collect_draft(reader)->origin.file_mode = true;
	status = read_sections(&file);
	buffer_free(&file.section);
	return status;
}
