#include "stream/out/encoder.h"

enum { METHOD_ZSTD = 1 };

int encoder_flush(struct stage *stage)
{
	struct encoder *encoder = (struct encoder *)stage;

	return encoder->compressor ? compressor_flush(encoder->compressor) : 0;
}

int encoder_flush_output(struct stage *stage)
{
	return encoder_flush(stage) ? -1 : output_flush(((struct encoder *)stage)->output);
}

int encoder_write(struct stage *stage, struct bytes bytes)
{
	struct encoder *encoder = (struct encoder *)stage;

	return encoder->compressor ? compressor_add_plain(encoder->compressor, bytes)
	                           : output_write(encoder->output, bytes);
}

int encoder_samples(struct stage *stage, struct bytes samples)
{
	struct encoder *encoder = (struct encoder *)stage;

	if (!encoder->level)
		return output_write(encoder->output, samples);
	if (!encoder->compressor)
		encoder->compressor = compressor_new(encoder->output, encoder->level);
	return compressor_add(encoder->compressor, samples);
}

int encoder_record(struct stage *stage, const uint8_t *record)
{
	struct encoder *encoder = (struct encoder *)stage;

	if (encoder->compressor && is_kernel_record(record))
		return compressor_add(encoder->compressor, record_bytes(record));
	return encoder_write(stage, record_bytes(record));
}

void encoder_release(struct stage *stage)
{
	compressor_free(((struct encoder *)stage)->compressor);
}

void encoder_announce(const struct encoder *encoder, struct preamble *preamble)
{
	uint32_t ratio = encoder->compressor ? compressor_ratio(encoder->compressor) : 0;
	const uint32_t body[] = { 0, METHOD_ZSTD, (uint32_t)encoder->level, ratio,
		                  COMPRESSOR_DECODED_SIZE };

	if (encoder->level)
		preamble_set_feature(preamble, FEATURE_COMPRESSED, BYTES_OF(body));
}
