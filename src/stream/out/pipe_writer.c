#include "stream/out/pipe_writer.h"

#include "format/header.h"
#include "format/layout.h"
#include "stream/out/encoder.h"
#include "stream/out/preamble_records.h"

#include <inttypes.h>

static void note_oversized_features(const struct preamble *preamble)
{
	for (size_t i = 0; i < preamble->feature_count; i++) {
		const struct feature *feature = &preamble->features[i];
		const char *name = feature_name(feature->id);

		if (feature->body.size > FEATURE_PIPE_MAX && feature->id != FEATURE_EVENT_DESC)
			note("left out feature %" PRIu64
			     " (%s), which is too large for a pipe; -o FILE keeps it",
			     feature->id, name ? name : "unknown");
	}
}

/* A copy without other recorders' features, or NULL if there are none. */
static struct preamble *without_foreign_features(const struct preamble *preamble)
{
	struct preamble *copy = NULL;
	struct buffer names = { 0 };

	for (size_t i = 0; i < preamble->feature_count; i++) {
		uint64_t id = preamble->features[i].id;

		if (!is_foreign_feature(id))
			continue;
		buffer_add_string(&names, copy ? ", " : "");
		if (feature_name(id))
			buffer_add_string(&names, feature_name(id));
		else
			buffer_printf(&names, "%" PRIu64, id);
		copy = copy ? copy : preamble_copy(preamble);
		preamble_drop_feature(copy, id);
	}
	if (copy)
		note("left out the recorder's own features (%s), which perf cannot read from a "
		     "pipe; -o FILE keeps them, with the symbols in them",
		     buffer_string(&names));
	buffer_free(&names);
	return copy;
}

static int write_preamble(struct stage *stage, const struct preamble *before)
{
	struct file_header header = file_header_new(PIPE_HEADER_SIZE);
	const struct encoder *encoder = (struct encoder *)stage;
	struct preamble *edited;
	int status;

	if (before)
		return preamble_send(stage->in, before, stage);
	if (encoder_write(stage, bytes_at(&header, PIPE_HEADER_SIZE)))
		return -1;
	edited = without_foreign_features(stage->in);
	if (encoder->level) {
		edited = edited ? edited : preamble_copy(stage->in);
		encoder_announce(encoder, edited);
	}
	note_oversized_features(edited ? edited : stage->in);
	status = preamble_send(edited ? edited : stage->in, NULL, stage);
	preamble_free(edited);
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
