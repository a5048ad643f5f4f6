#include "rewrite/merge/inputs.h"

#include "base/memory.h"

/* A survey leaves damage for the real reading to find. */
static void find_damage(struct recording *recording)
{
	recording_start(recording, NULL);
	while (recording_step(recording) > 0)
		continue;
}

int merge_inputs_survey(struct merge_inputs *inputs, struct recording *recordings, size_t count)
{
	inputs->all = alloc_zeroed(count, sizeof(*inputs->all));
	for (size_t i = 0; i < count; i++) {
		struct survey survey = { 0 };
		int status = survey_recording(&recordings[i], SURVEY_PREAMBLE, &survey);

		if (status || !survey.preamble) {
			survey_free(&survey);
			if (status)
				return -1;
			find_damage(&recordings[i]);
			continue;
		}
		inputs->all[inputs->count] = (struct merge_input){
			.index = inputs->count,
			.recording = &recordings[i],
			.name = recordings[i].source.name,
			.survey = survey,
			.preamble = survey.preamble,
		};
		inputs->count++;
	}
	return 0;
}

void merge_inputs_free(struct merge_inputs *inputs)
{
	FOR_EACH_INPUT(input, inputs) {
		survey_free(&input->survey);
		free(input->events);
	}
	free(inputs->all);
}
