/* Threads, their names and their maps, kept by perf's rules. */
#pragma once

#include "base/table.h"
#include "format/bodies.h"
#include "machine/exits.h"
#include "machine/maps.h"

struct process {
	uint32_t pid;
	uint32_t threads;
	struct maps maps;

	/* These two hold a reference to their file, if they have one. */
	struct map program;                 /* the code of the file that it runs */
	struct mapped_file *anonymous_code; /* see struct code_lists */
	uint64_t era;                       /* of those lists, when the maps got their version */
};

struct thread {
	uint32_t tid;
	bool named;
	bool exited;
	char *comm;           /* ":TID" until it is named */
	uint64_t comm_serial; /* differs for each naming, so it can key a cache */
	struct process *process;
};

enum { RECENT_THREADS = 256 };

struct threads {
	struct table by_tid;
	struct table processes; /* a pointer to the latest with each pid */
	struct thread *recent[RECENT_THREADS];
	struct exits exits;
	uint64_t namings;
};

struct thread *threads_look_up(struct threads *threads, uint32_t pid, uint32_t tid)
	__attribute__((returns_nonnull));

/* One that is not known yet is made. */
static inline struct thread *threads_get(struct threads *threads, uint32_t pid, uint32_t tid)
{
	struct thread *thread = threads->recent[tid % RECENT_THREADS];

	if (thread && thread->tid == tid && thread->process->pid == pid)
		return thread;
	return threads_look_up(threads, pid, tid);
}

/* Acts on COMM, FORK and EXIT. */
void threads_update(struct threads *threads, const uint8_t *record);
void threads_free(struct threads *threads);
