/*
 * The rows of a table that come from counter rounds. A round's time is in the record that closes
 * it, and its IPC takes several counts, so STAT records wait here until the round is whole.
 */
#pragma once

#include "query/state.h"

/* What gets a row of its own in each round. The counts of the rest are added up. */
enum round_split { SPLIT_BY_COUNTER = 1, SPLIT_BY_CPU = 2, SPLIT_BY_THREAD = 4 };

/* Set the first four, and zero the rest. */
struct round_rows {
	struct query_state *state;
	unsigned split;
	int (*print)(void *context); /* the row is in hand in `state` */
	void *context;

	struct buffer stats;
	bool any_closed;
};

/* Takes a STAT or STAT_ROUND record in place of query_take_record(). */
int round_rows_take(struct round_rows *rows, const uint8_t *record);

/* Prints the counts that no round has closed, without a time. */
int round_rows_finish(struct round_rows *rows);

void round_rows_free(struct round_rows *rows);
