/* What both writers start with: a stage that puts records out, compressed or not. */
#pragma once

#include "stream/out/compressor.h"
#include "stream/stage.h"

struct encoder {
	struct stage stage;
	struct output *output;
	int level;
	struct compressor
		*compressor; /* NULL until the first sample: the preamble stays readable */
};

/* For a stage_ops. The first never compresses. */
int encoder_write(struct stage *stage, struct bytes bytes);
int encoder_samples(struct stage *stage, struct bytes samples);
int encoder_record(struct stage *stage, const uint8_t *record);
int encoder_flush(struct stage *stage);
int encoder_flush_output(struct stage *stage);
void encoder_release(struct stage *stage);

/* Adds the feature without which perf does not decompress. */
void encoder_announce(const struct encoder *encoder, struct preamble *preamble);
