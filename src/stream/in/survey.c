#include "stream/in/survey.h"

#include "base/memory.h"
#include "format/stat.h"

struct surveyor {
	struct stage stage;
	const struct recording *recording;
	struct survey *survey;
	struct sweeps sweeps;
	bool in_opening;
	bool has_data;
};

static int describe(struct stage *stage, const struct preamble *before)
{
	if (!before)
		((struct surveyor *)stage)->survey->preamble = preamble_copy(stage->in);
	return 0;
}

static int see_samples(struct stage *stage, struct bytes samples)
{
	struct surveyor *surveyor = (struct surveyor *)stage;
	struct time_range times = surveyor->survey->samples;

	surveyor->in_opening = false;
	surveyor->has_data = true;
	FOR_EACH_RECORD(sample, samples)
		time_range_add(&times, sample_time(stage->in, sample));
	surveyor->survey->samples = times;
	time_range_add(&surveyor->survey->records, times.first);
	sweeps_see(&surveyor->sweeps, times.last);
	return 0;
}

static int see_record(struct stage *stage, const uint8_t *record)
{
	struct surveyor *surveyor = (struct surveyor *)stage;

	surveyor->has_data |= is_data_record(record);
	surveyor->in_opening &= !ends_opening(record_type(record));
	if (surveyor->in_opening)
		buffer_add(&surveyor->survey->opening, record_bytes(record));
	time_range_add(&surveyor->survey->records, record_time(stage->in, record));
	if (record_type(record) == RECORD_FINISHED_ROUND)
		sweeps_mark(&surveyor->sweeps);
	if (record_type(record) == RECORD_STAT_ROUND && preamble_only_counts(stage->in))
		surveyor->survey->samples.last = stat_round_time(record);
	return 0;
}

static int finish(struct stage *stage)
{
	struct surveyor *surveyor = (struct surveyor *)stage;

	surveyor->survey->is_empty = !surveyor->has_data && !recording_damage(surveyor->recording);
	return 0;
}

static bool is_done(const struct surveyor *surveyor, enum survey_depth depth)
{
	const struct preamble *preamble = surveyor->survey->preamble;

	if (!preamble || depth == SURVEY_EVERYTHING)
		return false;
	if (depth == SURVEY_FIRST_DATA)
		return surveyor->has_data;
	if (depth == SURVEY_PREAMBLE || !preamble_samples(preamble, SAMPLE_TIME))
		return true;
	return surveyor->sweeps.bound;
}

/* Without a surveyor to say when it is done, it reads to the end. */
static int read_ahead(struct recording *recording, struct stage *stages,
                      const struct surveyor *surveyor, enum survey_depth depth)
{
	int status = source_remember(&recording->source) ? -1 : 1;

	notes_mute(true);
	recording_start(recording, stages);
	while (status > 0 && !(surveyor && is_done(surveyor, depth)))
		status = recording_step(recording);
	if (!status)
		status = stages_finish(stages);
	recording_stop(recording);
	notes_mute(false);
	source_seek(&recording->source, 0, UINT64_MAX);
	recording->source.keep_backlog = false;
	return MIN(status, 0);
}

int survey_through(struct recording *recording, struct stage *stages)
{
	return read_ahead(recording, stages, NULL, SURVEY_EVERYTHING);
}

int survey_recording(struct recording *recording, enum survey_depth depth, struct survey *survey)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = see_samples,
		.record = see_record,
		.finish = finish,
	};
	struct surveyor surveyor = { .stage.ops = &ops,
		                     .recording = recording,
		                     .survey = survey,
		                     .in_opening = depth == SURVEY_PREAMBLE };

	*survey = (struct survey){ 0 };
	return read_ahead(recording, &surveyor.stage, &surveyor, depth);
}

void survey_free(struct survey *survey)
{
	preamble_free(survey->preamble);
	buffer_free(&survey->opening);
}
