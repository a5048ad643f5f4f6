/*
 * Adds up the samples' weights by command, by binary and by function, for each event apart.
 * Past HOT_SPOTS_MAX names it forgets the rarer half, so that memory stays bounded.
 */
#pragma once

#include "query/state.h"

enum hot_kind { HOT_COMMAND, HOT_BINARY, HOT_FUNCTION, HOT_KINDS };

enum { HOT_SPOTS_MAX = 32768, HOT_SPOTS_SHOWN = 5, RECENT_SPOTS_BITS = 11 };
enum { UNNAMED_SAMPLES_MAX = 16384 };

struct hot_spot {
	const char *name;
	uint64_t weight;
	uint64_t samples;
	uint32_t event;
	enum hot_kind kind;
};

/* Zeroed, it is empty. */
struct hot_spots {
	struct table all;
	struct buffer key;
	struct recent_spots {
		uint64_t identities[HOT_KINDS];
		uint32_t event;
		struct hot_spot *spots[HOT_KINDS];
		uint64_t weight;  /* not yet added to those */
		uint64_t samples; /* likewise; 0 marks an empty entry */
	} recent[1 << RECENT_SPOTS_BITS];

	/* Those that came while the kernel's symbols were being read. Each has a held place. */
	struct unnamed_sample {
		uint64_t weight;
		uint32_t event;
	} * unnamed;
	size_t unnamed_count;
};

/* For the sample in hand. `state` must have the machine. */
void hot_spots_add(struct hot_spots *spots, struct query_state *state, uint32_t event,
                   uint64_t weight);

/* Call it once, after the last sample. */
void hot_spots_finish(struct hot_spots *spots, struct query_state *state);

/* Fills `top` with the heaviest of a kind, heaviest first, and then with NULL. */
void hot_spots_top(const struct hot_spots *spots, size_t event, enum hot_kind kind,
                   const struct hot_spot *top[HOT_SPOTS_SHOWN]);

void hot_spots_free(struct hot_spots *spots);
