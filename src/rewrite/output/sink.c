#include "rewrite/output/sink.h"

#include "format/header.h"
#include "format/stat.h"
#include "rewrite/output/compat.h"
#include "rewrite/output/id_folder.h"
#include "rewrite/output/old_recording.h"
#include "stream/deferred_chains.h"
#include "stream/out/file_writer.h"
#include "stream/out/pipe_writer.h"
#include "stream/out/preamble_records.h"

/* The first of a sink's stages. It builds the others once it knows the events. */
struct inlet {
	struct stage stage;
	struct sink *sink;
};

static bool fits_pipe(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (!event_fits_pipe(event))
			return false;
	return true;
}

static struct stage *build_stages(struct sink *sink, const struct preamble *preamble)
{
	struct sink_options options = sink->options;
	struct stage *chain = options.format == FORMAT_FILE
	                              ? file_writer_new(&sink->output, options.compression)
	                              : pipe_writer_new(&sink->output, options.compression);

	sink->writer = chain;
	if (options.format == FORMAT_PIPE && !fits_pipe(preamble)) {
		chain = id_folder_new(chain);
		if (preamble_samples(preamble, SAMPLE_READ))
			chain = order_new(SORT_FULLY, chain);
	}
	if (options.compat)
		chain = compat_new(chain);
	if (options.compat && defers_callchains(preamble))
		chain = deferred_chain_joiner_new(SORT_AROUND_SAMPLES, chain);
	return chain;
}

/* The stages get a clone, which outlives a failure further up so that they can still finish. */
static int describe(struct stage *stage, const struct preamble *before)
{
	struct sink *sink = ((struct inlet *)stage)->sink;
	struct preamble *old = stage->out;

	if (!before)
		stage->next = build_stages(sink, stage->in);
	stage->out = preamble_clone(stage->in);
	sink->is_sound = !stage_describe(stage->next, stage->out);
	preamble_free(old);
	return sink->is_sound ? 0 : -1;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct sink *sink = ((struct inlet *)stage)->sink;

	if (stop_check(sink->options.stop))
		return -1;
	sink->has_data = true;
	sink->is_sound = !stage_samples(stage->next, samples);
	return sink->is_sound ? 0 : -1;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct sink *sink = ((struct inlet *)stage)->sink;

	sink->has_data |= is_data_record(record);
	sink->is_sound = !stage_record(stage->next, record);
	return sink->is_sound ? 0 : -1;
}

static int finish(struct stage *stage)
{
	((struct inlet *)stage)->sink->finishing = true;
	return 0;
}

int sink_open(struct sink *sink, const char *path, struct sink_options options)
{
	bool is_file;

	*sink = (struct sink){ .options = options };
	if (output_open(&sink->output, path))
		return -1;
	sink->output.repair_advice = "; perf-cat --salvage makes a recording of it";
	is_file = output_is_file(&sink->output);
	if (options.format == FORMAT_BY_TARGET)
		sink->options.format = is_file ? FORMAT_FILE : FORMAT_PIPE;
	if (!is_file || sink->options.format == FORMAT_PIPE)
		sink->output.unfinished_mark = bytes_at(UNFINISHED_MARK, UNFINISHED_MARK_SIZE);
	return 0;
}

struct stage *sink_stages(struct sink *sink)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
	};
	struct inlet *inlet = stage_new(&ops, sizeof(*inlet), NULL);

	inlet->sink = sink;
	sink->first = &inlet->stage;
	return sink->first;
}

/* After a failure: makes a valid recording of what has arrived, if that can still be done. */
static enum contents rescue(struct sink *sink)
{
	if (sink->has_data && sink->is_sound && !sink->finishing && !sink->output.failed &&
	    !stages_finish(sink->first))
		return CONTENTS_SHORT;
	if (!sink->output.failed)
		stages_flush(sink->writer);
	return sink->has_data ? CONTENTS_BROKEN : CONTENTS_WORTHLESS;
}

int sink_close(struct sink *sink, enum ending ending)
{
	if (ending == ENDING_WELL && spare_old_recording(&sink->output)) {
		output_close(&sink->output, CONTENTS_SHORT);
		return -1;
	}
	if (!sink->writer)
		return output_close(&sink->output, CONTENTS_WORTHLESS);
	if (ending == ENDING_FAILED)
		return output_close(&sink->output, rescue(sink));
	return output_close(&sink->output, ending == ENDING_WELL ? CONTENTS_WHOLE : CONTENTS_SHORT);
}

void sink_free(struct sink *sink)
{
	output_free(&sink->output);
}
