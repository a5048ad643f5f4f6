/* One file that perf-split writes, from its opening to the word that it is complete. */
#pragma once

#include "rewrite/output/sink.h"
#include "rewrite/split/piece_names.h"
#include "rewrite/split/retention.h"

/* What the pieces of a run share. */
struct piece_set {
	struct sink_options sink;
	struct piece_names names;
	struct retention retention;
	struct output list; /* gets the name of each piece that is complete */

	struct preamble *preamble; /* a clone, which outlives a failure further up */
};

/* Zeroed, it is closed. An open one must not move. */
struct piece {
	struct sink sink;
	struct stage *stages; /* they take readings as increases: see readings.h */
};

/* Refuses what cannot be split. Free `*old` once the open pieces have the new preamble. */
int piece_set_describe(struct piece_set *set, const struct preamble *preamble,
                       struct preamble **old);
void piece_set_free(struct piece_set *set);

/* Without a `key`, it gets the next number. If it fails, the piece is closed. */
int piece_open(struct piece *piece, struct piece_set *set, const char *key);
int piece_close(struct piece *piece, struct piece_set *set, enum ending ending);

/* Leaves no file. Takes a closed piece too. */
void piece_discard(struct piece *piece);
