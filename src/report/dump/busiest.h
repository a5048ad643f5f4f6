/* The threads with the most samples, under their last names, without remembering every thread. */
#pragma once

#include "machine/threads.h"
#include "stream/stage.h"

enum { BUSIEST_SHOWN = 5 };

struct busy_thread {
	uint64_t samples;
	uint32_t pid;
	uint32_t tid;
	char comm[64];
};

/* Send it the records other than samples, in time order, and count samples with busiest_count(). */
struct busiest {
	struct stage stage;
	struct threads threads;
	struct table counts; /* busy_thread, by tid */
	struct busy_thread *last;
	struct exits exits;
	struct busy_thread top[BUSIEST_SHOWN]; /* complete once the stage is finished */
};

struct busiest *busiest_new(void);

/* `ids` is a sample's PART_TID. */
static inline void busiest_count(struct busiest *busiest, uint64_t ids)
{
	uint32_t tid = (uint32_t)(ids >> 32);

	if (!busiest->last || busiest->last->tid != tid) {
		busiest->last =
			table_obtain(&busiest->counts, BYTES_OF(tid), sizeof(*busiest->last));
		busiest->last->pid = (uint32_t)ids;
		busiest->last->tid = tid;
	}
	busiest->last->samples++;
}
