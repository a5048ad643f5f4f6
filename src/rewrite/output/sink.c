#include "rewrite/output/sink.h"

#include "rewrite/output/compat.h"
#include "rewrite/output/id_folder.h"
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

static int describe(struct stage *stage, const struct preamble *before)
{
	if (!before)
		stage->next = build_stages(((struct inlet *)stage)->sink, stage->in);
	return stage_describe(stage->next, stage->in);
}

int sink_open(struct sink *sink, const char *path, struct sink_options options)
{
	*sink = (struct sink){ .options = options };
	if (output_open(&sink->output, path))
		return -1;
	if (options.format == FORMAT_BY_TARGET)
		sink->options.format = sink->output.temporary ? FORMAT_FILE : FORMAT_PIPE;
	return 0;
}

struct stage *sink_stages(struct sink *sink)
{
	static const struct stage_ops ops = { .describe = describe };
	struct inlet *inlet = stage_new(&ops, sizeof(*inlet), NULL);

	inlet->sink = sink;
	return &inlet->stage;
}

int sink_commit(struct sink *sink)
{
	return output_commit(&sink->output);
}

void sink_free(struct sink *sink)
{
	output_free(&sink->output);
}
