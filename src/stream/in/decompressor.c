/* All COMPRESSED records together are one zstd frame, and the records inside straddle them. */
#include "base/memory.h"
#include "stream/in/internal.h"

enum { STEP_SIZE = 128 * KIB };

static int give_up(struct reader *reader, uint64_t offset, const char *why)
{
	reader->inflater.broken = true;
	reader->inflater.pending.size = 0;
	error_set("inside the compressed data: %s", why);
	return reader_fail_salvageable(reader, offset, error_message());
}

static int take_pending(struct reader *reader, uint64_t offset)
{
	struct buffer *pending = &reader->inflater.pending;
	struct bytes rest = buffer_bytes(pending);
	const char *problem;

	if (reader_take_records(reader, &rest, &problem))
		return -1;
	if (!problem && rest.size >= RECORD_HEADER_SIZE &&
	    frame_of(reader, rest.data).size <= rest.size)
		problem = "a record that perf never compresses";
	if (problem)
		return give_up(reader, offset, problem);
	buffer_drop_front(pending, pending->size - rest.size);
	return 0;
}

static ZSTD_inBuffer contents_of(struct bytes record)
{
	struct bytes contents = bytes_from(record, RECORD_HEADER_SIZE);

	if (record_type(record.data) == RECORD_COMPRESSED2) {
		struct cursor cursor = { .rest = contents };
		uint64_t size = cursor_u64(&cursor);

		contents = bytes_at(cursor.rest.data, MIN(size, cursor.rest.size));
	}
	return (ZSTD_inBuffer){ contents.data, contents.size, 0 };
}

int inflate_record(struct reader *reader, struct bytes record, uint64_t offset)
{
	struct inflater *inflater = &reader->inflater;
	ZSTD_inBuffer in = contents_of(record);
	ZSTD_outBuffer out;

	if (!inflater->stream) {
		const struct origin *origin = &collect_current(reader)->origin;

		inflater->stream = ZSTD_createDStream();
		if (!inflater->stream)
			out_of_memory();
		if (!origin->compressed && !reader->early_end &&
		    collect_flaw(reader,
		                 "compressed records come without the feature that announces them"))
			return -1;
	}
	if (inflater->broken) {
		reader->salvaged.skipped_bytes += record.size;
		return 0;
	}
	do {
		size_t result;

		out = (ZSTD_outBuffer){ buffer_room(&inflater->pending, STEP_SIZE), STEP_SIZE, 0 };
		result = ZSTD_decompressStream(inflater->stream, &out, &in);
		if (ZSTD_isError(result))
			return give_up(reader, offset, ZSTD_getErrorName(result));
		inflater->pending.size += out.pos;
		if (take_pending(reader, offset))
			return -1;
	} while (!inflater->broken && (in.pos < in.size || out.pos == out.size));
	return 0;
}

void inflater_free(struct inflater *inflater)
{
	ZSTD_freeDStream(inflater->stream);
	buffer_free(&inflater->pending);
}
