/* Cuts a recording across time: a piece for each process, thread, name, CPU or event. */
#pragma once

#include "rewrite/split/piece.h"

enum split_key {
	SPLIT_BY_NOTHING,
	SPLIT_BY_PID,
	SPLIT_BY_TID,
	SPLIT_BY_COMM,
	SPLIT_BY_CPU,
	SPLIT_BY_EVENT
};

int split_key_parse(const char *name, enum split_key *key);

struct stage *key_splitter_new(struct piece_set *set, enum split_key key);

/* Completes the pieces. Call it before the stages are freed. */
int key_splitter_conclude(struct stage *stage, enum ending ending);
