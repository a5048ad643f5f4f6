#include "rewrite/output/old_recording.h"

#include "base/memory.h"
#include "rewrite/merge/identity.h"

#include <unistd.h>

struct examined {
	struct survey survey; /* without a preamble, if the file is no recording */
	uint64_t size;
};

static struct examined examine(const char *path, enum survey_depth depth)
{
	struct recording recording = { 0 };
	struct examined file = { 0 };

	if (!recording_open(&recording, path, (struct reader_options){ 0 }) &&
	    recording.source.regular)
		survey_recording(&recording, depth, &file.survey);
	file.size = recording.source.file_size;
	recording_close(&recording);
	return file;
}

static bool are_of_one_capture(const struct survey *a, const struct survey *b)
{
	struct identity identities[2];

	if (!a->preamble || !b->preamble || !a->preamble->event_count || !b->preamble->event_count)
		return false;
	identities[0] = identity_of(a);
	identities[1] = identity_of(b);
	return may_be_one_capture(&identities[0], &identities[1]) &&
	       id_owner(a->preamble, event_first_id(b->preamble->events));
}

/* As when a filter kept the wrong part, and is run again on FILE.old. */
static bool may_be_cut_from(const char *old_name, const char *new_name, uint64_t replaced_size)
{
	struct examined old = examine(old_name, SURVEY_PREAMBLE);
	struct examined new = examine(new_name, SURVEY_PREAMBLE);
	bool may = old.size > MAX(new.size, replaced_size) &&
	           are_of_one_capture(&old.survey, &new.survey);

	survey_free(&old.survey);
	survey_free(&new.survey);
	return may;
}

int spare_old_recording(struct output *output)
{
	struct replacement *file = &output->file;
	struct examined replaced = { 0 };
	char *old_name;
	int status = 0;

	if (!output_is_file(output) || !file->keeps_old)
		return 0;
	old_name = replacement_old_name(file);
	if (!access(old_name, F_OK))
		replaced = examine(file->target, SURVEY_FIRST_DATA);
	/* A mistyped `perf record` leaves such a file, and may well be tried twice. */
	if (replaced.survey.is_empty)
		file->keeps_old = false;
	else if (replaced.size && !(status = output_flush(output)) &&
	         may_be_cut_from(old_name, file->partial, replaced.size))
		status = replacement_save_old(file);
	survey_free(&replaced.survey);
	free(old_name);
	return status;
}
