#include "stream/out/encoder.h"

#include "base/memory.h"

#include <zstd.h>

enum {
	/* perf fails on a record that decodes to nothing, so each holds a whole block at any ratio.
	 */
	CHUNK_SIZE = 63 * KIB,
	/* The room in which perf is to decode each record. */
	DECODED_SIZE = 132 * KIB,
	METHOD_ZSTD = 1,
};

_Static_assert(ZSTD_COMPRESSBOUND(CHUNK_SIZE) + 64 < RECORD_ALIGNED_MAX, "a chunk fits a record");

static int compress_chunk(struct encoder *encoder, struct bytes chunk)
{
	uint8_t record[RECORD_SIZE_MAX];
	ZSTD_inBuffer in = { chunk.data, chunk.size, 0 };
	ZSTD_outBuffer out = { record, sizeof(record), RECORD_HEADER_SIZE };
	size_t result = ZSTD_compressStream2(encoder->stream, &out, &in, ZSTD_e_flush);

	if (result)
		return fail("cannot compress: %s", ZSTD_getErrorName(result));
	/* Never padded: perf would hand the padding to the decoder. */
	store(record, RECORD_HEADER_SIZE, RECORD_COMPRESSED | (uint64_t)out.pos << 48);
	encoder->bytes_in += chunk.size;
	encoder->bytes_out += out.pos;
	return output_write(encoder->output, bytes_at(record, out.pos));
}

int encoder_flush(struct stage *stage)
{
	struct encoder *encoder = (struct encoder *)stage;
	struct bytes pending = buffer_bytes(&encoder->pending);

	encoder->pending.size = 0;
	return pending.size ? compress_chunk(encoder, pending) : 0;
}

int encoder_flush_output(struct stage *stage)
{
	return encoder_flush(stage) ? -1 : output_flush(((struct encoder *)stage)->output);
}

static int compress(struct encoder *encoder, struct bytes records)
{
	while (records.size) {
		size_t size = MIN(records.size, CHUNK_SIZE - encoder->pending.size);

		buffer_add(&encoder->pending, bytes_at(records.data, size));
		records = bytes_from(records, size);
		if (encoder->pending.size == CHUNK_SIZE && encoder_flush(&encoder->stage))
			return -1;
	}
	return 0;
}

int encoder_write(struct stage *stage, struct bytes bytes)
{
	return encoder_flush(stage) ? -1 : output_write(((struct encoder *)stage)->output, bytes);
}

int encoder_samples(struct stage *stage, struct bytes samples)
{
	struct encoder *encoder = (struct encoder *)stage;

	if (!encoder->level)
		return output_write(encoder->output, samples);
	if (!encoder->stream) {
		encoder->stream = ZSTD_createCCtx();
		if (!encoder->stream)
			out_of_memory();
		ZSTD_CCtx_setParameter(encoder->stream, ZSTD_c_compressionLevel, encoder->level);
	}
	return compress(encoder, samples);
}

int encoder_record(struct stage *stage, const uint8_t *record)
{
	struct encoder *encoder = (struct encoder *)stage;

	if (encoder->stream && is_kernel_record(record))
		return compress(encoder, record_bytes(record));
	return encoder_write(stage, record_bytes(record));
}

void encoder_release(struct stage *stage)
{
	struct encoder *encoder = (struct encoder *)stage;

	ZSTD_freeCCtx(encoder->stream);
	buffer_free(&encoder->pending);
}

void encoder_announce(const struct encoder *encoder, struct preamble *preamble)
{
	uint64_t ratio = encoder->bytes_out ? encoder->bytes_in / encoder->bytes_out : 0;
	const uint32_t body[] = { 0, METHOD_ZSTD, (uint32_t)encoder->level, (uint32_t)ratio,
		                  DECODED_SIZE };

	if (encoder->level)
		preamble_set_feature(preamble, FEATURE_COMPRESSED, BYTES_OF(body));
}
