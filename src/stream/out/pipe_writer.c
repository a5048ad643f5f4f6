#include "stream/out/pipe_writer.h"

#include "format/header.h"
#include "format/layout.h"
#include "stream/out/encoder.h"
#include "stream/out/preamble_records.h"

#include <inttypes.h>

static int write_preamble(struct stage *stage, const struct preamble *before)
{
	struct file_header header = { .magic = HEADER_MAGIC, .size = PIPE_HEADER_SIZE };
	const struct encoder *encoder = (struct encoder *)stage;
	struct preamble *announced;
	int status;

	for (size_t i = 0; i < stage->in->feature_count && !before; i++) {
		const struct feature *feature = &stage->in->features[i];
		const char *name = feature_name(feature->id);

		if (feature->body.size > FEATURE_PIPE_MAX && feature->id != FEATURE_EVENT_DESC)
			note("left out feature %" PRIu64
			     " (%s), which is too large for a pipe; -o FILE keeps it",
			     feature->id, name ? name : "unknown");
	}
	if (!before && encoder_write(stage, bytes_at(&header, PIPE_HEADER_SIZE)))
		return -1;
	if (before || !encoder->level)
		return preamble_send(stage->in, before, stage);
	announced = preamble_copy(stage->in);
	encoder_announce(encoder, announced);
	status = preamble_send(announced, NULL, stage);
	preamble_free(announced);
	return status;
}

struct stage *pipe_writer_new(struct output *output, int level)
{
	static const struct stage_ops ops = {
		.describe = write_preamble,
		.samples = encoder_samples,
		.record = encoder_record,
		.payload = encoder_write,
		.flush = encoder_flush_output,
		.finish = encoder_flush_output,
		.release = encoder_release,
	};
	struct encoder *encoder = stage_new(&ops, sizeof(*encoder), NULL);

	encoder->output = output;
	encoder->level = level;
	return &encoder->stage;
}
