/* A tool's inputs: waits for pipes, and drives one recording, or a merge, into the stages. */
#pragma once

#include "stream/in/recording.h"

enum { INPUT_COUNT_MAX = 4096 };

struct merge;

/* Reads several recordings as one. It lies above this folder, so a tool hands it in. */
struct merger {
	/* Reads every input's preamble and describes the whole to `to`. Free `*result` in any case.
	 */
	int (*start)(struct merge **result, struct recording *recordings, size_t count,
	             struct stage *to);
	int (*step)(struct merge *merge); /* as reader_step() */
	void (*free)(struct merge *merge);
};

struct input {
	/* Set these before input_open(). Each may be left zero. */
	const struct merger *merger; /* needed for more than one recording */
	uint64_t read_ahead_limit;   /* in bytes, for each live pipe */
	bool always_live;            /* every pipe is, and not only those that seem so */

	const struct stop *stop;
	void (*progress)(uint64_t done, uint64_t size);

	struct recording *recordings;
	size_t count;
	struct stage *stages;
	struct stage *liveness_watcher;
	struct merge *merge;
	uint64_t opened_ns;
};

int input_open(struct input *input, char *const *paths, size_t count,
               struct reader_options options);

/* Preambles that the stages were given live until now. */
void input_close(struct input *input);

/* Reads to the end, or to damage, and finishes the stages. */
int input_run(struct input *input, struct stage *stages);

/*
 * Makes `part` an input that has just one of the recordings, so that each can be read by itself, on
 * any thread. input_release_part() frees what the reading took; call it after freeing the stages.
 */
void input_take_part(struct input *input, size_t index, struct input *part);
void input_release_part(struct input *part);

/* What was wrong with an input after input_run(), or NULL. */
const char *input_damage(const struct input *input, size_t index);

bool input_has_pipe(const struct input *input);
