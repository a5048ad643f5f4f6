/* What one consumer has been told of the machine's threads and maps. */
#pragma once

#include "machine/maps.h"

struct told_maps {
	struct table origins;
	uint64_t whole_version; /* of the maps, when it last knew them all */
	uint64_t version;       /* of the maps, in which it knows these stretches */
	struct {
		uint64_t start;
		uint64_t size;
	} recent[2];
};

struct told_process {
	uint32_t pid;
	uint32_t threads;
	struct told_maps maps;
};

struct told_thread {
	uint32_t tid;
	uint64_t comm_serial;
	uint64_t namespaces_number;
	struct told_process *process; /* NULL while it knows nothing of the maps */

	struct told *owner;
	struct told_thread *next_knower; /* the same thread, as another consumer knows it */
	struct told_thread **link;       /* what points to this one */
};

enum { RECENT_TOLD = 32 };

/* Zeroed but for `knowers`, it is empty. */
struct told {
	struct table *knowers; /* shared by the consumers of a run; it starts empty */
	struct table threads;
	struct told_thread *recent[RECENT_TOLD];
	struct table processes;
	struct told_maps kernel;
};

struct told_thread *told_look_up(struct told *told, uint32_t tid);

/* NULL if the consumer does not know it. */
static inline struct told_thread *told_thread(struct told *told, uint32_t tid)
{
	struct told_thread *thread = told->recent[tid % RECENT_TOLD];

	return thread && thread->tid == tid ? thread : told_look_up(told, tid);
}

struct told_thread *told_add_thread(struct told *told, uint32_t tid)
	__attribute__((returns_nonnull));
bool told_has_process(const struct told *told, uint32_t pid);

/* Gives the thread its process. A `fresh` one takes the place of any that had the pid. */
void told_join(struct told_thread *thread, uint32_t pid, bool fresh);

/* True if the map is news. */
bool told_add_map(struct told_maps *told, const struct map *map);

void told_free(struct told *told);

/* The head of the list of those who know the thread, or NULL. */
struct told_thread *first_knower(const struct table *knowers, uint32_t tid);

/* For a thread that is gone, or whose tid has gone to another. */
void knowers_forget(struct table *knowers, uint32_t tid);
