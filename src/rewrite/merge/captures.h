/*
 * Which captures the inputs hold, and which boots those are from.
 *
 * An input holds a piece of one capture, which may be all of it. One that was merged before holds
 * a piece of each capture in its manifest. Pieces of one capture share their ids in the output, and
 * captures from one boot share their pids. When in doubt, they are kept apart.
 */
#pragma once

#include "base/memory.h"
#include "rewrite/merge/inputs.h"
#include "rewrite/merge/manifest.h"

struct capture_id {
	uint64_t id;    /* as perf record wrote it */
	uint32_t event; /* in the output */
};

struct capture {
	uint64_t first_id; /* in the output. Each capture has a range of ids to itself */
	uint64_t id_shift;
	uint64_t time_shift; /* set by clocks.h */
	struct identity identity;
	struct capture_id *ids; /* ascending */
	size_t id_count;
	size_t boot;
};

struct piece {
	struct manifest_entry in_input;
	size_t capture;
	uint64_t opening_time; /* for its first names and maps, or 0; set by clocks.h */
};

/* What one input holds. */
struct contents {
	struct piece *pieces; /* by their first id */
	size_t count;
	uint64_t *first_ids; /* of each event; made up for one that has none */
	uint64_t opening;    /* opening_hash() */
	bool several_boots;
};

struct captures {
	struct capture *all;
	size_t count;
	size_t boot_count;
	struct contents *by_input;
	size_t input_count;

	bool several_boots; /* here, or in an input */
	bool overlap;       /* two inputs hold pieces of one capture */
	bool unmatched;     /* two do, but those had to be kept apart */
	bool only_rejoined; /* the output is one capture as it was, and needs no manifest */
};

#define FOR_EACH_CAPTURE(capture, captures)                                                        \
	for (struct capture *capture = (captures)->all;                                            \
	     capture < (captures)->all + (captures)->count; capture++)

/* The inputs' events must be united. Gives the events of `out` their ids. */
int captures_find(struct captures *captures, const struct merge_inputs *inputs,
                  struct preamble *out);
void captures_free(struct captures *captures);

/* Puts the manifest into the output's preamble, once the clocks are aligned. */
void captures_describe(const struct captures *captures, struct preamble *out);

/* By an id of the input. */
static inline const struct piece *piece_with_id(const struct contents *contents, uint64_t id)
{
	size_t place = 0;

	if (contents->count > 1)
		place = count_up_to(contents->pieces, contents->count, sizeof(struct piece), id);
	return &contents->pieces[place ? place - 1 : 0];
}

/* By an id of the output. */
static inline size_t capture_with_id(const struct captures *captures, uint64_t id)
{
	size_t place = count_up_to(captures->all, captures->count, sizeof(struct capture), id);

	return place ? place - 1 : 0;
}

static inline uint64_t piece_new_id(const struct captures *captures, const struct piece *piece,
                                    uint64_t id)
{
	return id - piece->in_input.id_shift + captures->all[piece->capture].id_shift;
}

/* What the merge adds to the times of a piece. It may stand for a negative number. */
static inline uint64_t piece_time_shift(const struct captures *captures, const struct piece *piece)
{
	return captures->all[piece->capture].time_shift - piece->in_input.time_shift;
}
