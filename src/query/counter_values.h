/* The values of the fields that come from counter readings. */
#pragma once

#include "query/field.h"

/* The THREAD_MAP's entry for the STAT in hand: a u64 tid and a name. Empty for "any thread". */
struct bytes counted_thread(const struct query_state *state);

/* An increase as perf stat shows it: as if the counter had run all the time. */
__int128 scaled_count(struct count count);

/* For the field table. */
void get_reading(struct query_state *state, const struct column *column, struct value *value);
void get_ipc(struct query_state *state, const struct column *column, struct value *value);
