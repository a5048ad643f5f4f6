/* Cuts a recording along time. Each record goes to one piece, and one piece is open at a time. */
#pragma once

#include "rewrite/split/piece.h"

/* Either may be 0, for no limit. */
struct piece_limits {
	uint64_t interval; /* in nanoseconds, counted from the first sample */
	uint64_t size;
};

struct stage *time_splitter_new(struct piece_set *set, struct piece_limits limits);

/* Closes the last piece. Call it before the stages are freed. */
int time_splitter_conclude(struct stage *stage, enum ending ending);

/* When the open piece's interval ends, or UINT64_MAX. 0 if no piece has samples. */
uint64_t time_splitter_deadline(const struct stage *stage);

/* Closes the open piece now, if it has samples. */
int time_splitter_cut(struct stage *stage);

/* While set, the ends of sweeps are not the recorder's, and promise nothing. */
void time_splitter_distrust_markers(struct stage *stage, bool distrusted);
