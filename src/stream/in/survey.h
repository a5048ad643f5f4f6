/* Reads ahead in a recording and goes back. A pipe's bytes wait in a temporary file. */
#pragma once

#include "stream/in/recording.h"
#include "stream/sweeps.h"

struct survey {
	struct preamble *preamble; /* the caller frees it; NULL if there is none to be had */
	struct time_range samples; /* in a stream of counts alone, from 0 to its last round */
	struct time_range records;
	struct buffer opening; /* for SURVEY_PREAMBLE: the records before the first sample */
	bool is_empty;         /* it ended soundly, without samples, counts or a hardware trace */
};

enum survey_depth {
	SURVEY_PREAMBLE,
	SURVEY_FIRST_DATA,
	SURVEY_START, /* far enough to be sure of the earliest times */
	SURVEY_EVERYTHING,
};

/* Damage is left for the real reading to find. */
int survey_recording(struct recording *recording, enum survey_depth depth, struct survey *survey);
void survey_free(struct survey *survey);

/* Sends the whole recording through the caller's own stages, and finishes them. */
int survey_through(struct recording *recording, struct stage *stages);
