#include "stream/in/decompressor.h"

#include "base/memory.h"

enum { STEP_SIZE = 128 * KIB };

void decompressor_feed(struct decompressor *decompressor, struct bytes record)
{
	struct bytes contents = bytes_from(record, RECORD_HEADER_SIZE);

	if (record_type(record.data) == RECORD_COMPRESSED2) {
		struct cursor cursor = { .rest = contents };
		uint64_t size = cursor_u64(&cursor);

		contents = bytes_at(cursor.rest.data, MIN(size, cursor.rest.size));
	}
	if (!decompressor->stream)
		decompressor->stream = ZSTD_createDStream();
	if (!decompressor->stream)
		out_of_memory();
	decompressor->input = (ZSTD_inBuffer){ contents.data, contents.size, 0 };
}

int decompressor_step(struct decompressor *decompressor)
{
	ZSTD_inBuffer *input = &decompressor->input;
	ZSTD_outBuffer room;
	size_t result;

	if (input->pos == input->size && !decompressor->may_hold_more)
		return 0;
	room = (ZSTD_outBuffer){ buffer_room(&decompressor->output, STEP_SIZE), STEP_SIZE, 0 };
	result = ZSTD_decompressStream(decompressor->stream, &room, input);
	if (ZSTD_isError(result))
		return fail("%s", ZSTD_getErrorName(result));
	decompressor->output.size += room.pos;
	decompressor->may_hold_more = room.pos == room.size;
	return 1;
}

void decompressor_free(struct decompressor *decompressor)
{
	ZSTD_freeDStream(decompressor->stream);
	buffer_free(&decompressor->output);
}
