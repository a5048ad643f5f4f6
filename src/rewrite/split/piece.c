#include "rewrite/split/piece.h"

#include "base/memory.h"
#include "machine/planner.h"
#include "rewrite/split/readings.h"
#include "rewrite/ungrouper.h"

int piece_set_describe(struct piece_set *set, const struct preamble *preamble,
                       struct preamble **old)
{
	*old = NULL;
	if (preamble->facts.hardware_trace)
		return fail(
			"a hardware trace cannot be split, since it is decoded from its start and "
			"has no "
			"samples yet; turn it into samples with `perf inject --itrace --strip`");
	*old = set->preamble;
	set->preamble = preamble_clone(preamble);
	preamble_forget_time_range(set->preamble);
	return 0;
}

void piece_set_free(struct piece_set *set)
{
	retention_free(&set->retention);
	output_free(&set->list);
	preamble_free(set->preamble);
}

/* Another run may choose the same name at the same moment. One of the two then takes the next. */
static int open_sink(struct sink *sink, struct piece_set *set, const char *key)
{
	for (;;) {
		char *name = key ? piece_name_for(&set->names, key) : piece_name_next(&set->names);
		int status = sink_open(sink, name, set->sink);

		free(name);
		if (status || !output_is_file(&sink->output) ||
		    replacement_is_sole(&sink->output.file))
			return status;
		sink_free(sink);
	}
}

int piece_open(struct piece *piece, struct piece_set *set, const char *key)
{
	int status = open_sink(&piece->sink, set, key);

	if (!status) {
		piece->stages = ungrouper_new(sink_stages(&piece->sink));
		if (has_ordered_readings(set->preamble))
			piece->stages = total_maker_new(piece->stages);
		status = stage_describe(piece->stages, set->preamble);
	}
	if (status)
		piece_discard(piece);
	return status;
}

/* The pieces matter more than their names: a live stream cannot be had again. */
static void announce(struct piece_set *set, const char *name)
{
	retention_add(&set->retention, name);
	if (set->list.failed)
		return;
	buffer_printf(&set->list.pending, "%s\n", name);
	if (output_flush(&set->list))
		note("%s; pieces are still written, but their names from %s on are not printed",
		     error_message(), name);
}

int piece_close(struct piece *piece, struct piece_set *set, enum ending ending)
{
	const struct output *output = &piece->sink.output;
	int status = ending == ENDING_FAILED ? 0 : stages_finish(piece->stages);
	bool is_kept;

	ending = status ? ENDING_FAILED : ending;
	is_kept = ending != ENDING_FAILED || piece->sink.has_data;
	status |= sink_close(&piece->sink, ending);
	if (!status && is_kept && !output->file.partial)
		announce(set, output->name);
	piece_discard(piece);
	return status;
}

void piece_discard(struct piece *piece)
{
	stages_free(piece->stages);
	sink_free(&piece->sink);
	*piece = (struct piece){ 0 };
}
