/* Writes rounds of counts in the form that `perf stat report` can print. */
#pragma once

#include "rewrite/rounds/round_options.h"
#include "stream/stage.h"

struct written_event {
	bool has_times;       /* its counts say how long it was enabled and ran */
	bool follows_threads; /* so its enabled time belongs to no CPU in particular */
};

/* A row is a CPU or a thread, or else there is one for everything. */
struct round_writer {
	struct round_options options;
	struct cpu_list cpus; /* for --per-cpu */
	size_t rows;
	struct written_event *events;

	struct buffer config;
	uint64_t elapsed;
	struct count *taken;   /* by counter: the totals that the last round was made from */
	struct count *written; /* and what it said */
};

static inline size_t round_counter(const struct round_writer *writer, const struct event *event,
                                   size_t row)
{
	return event->index * writer->rows + row;
}

/* Set `options` and `cpus` first. Appends the records that must come before any round. */
int round_writer_start(struct round_writer *writer, const struct preamble *preamble,
                       struct buffer *out);
void round_writer_free(struct round_writer *writer);

/* Appends a round, from the running totals of all counters. */
void round_writer_add(struct round_writer *writer, const struct preamble *preamble,
                      const struct count *totals, uint64_t elapsed, struct buffer *out);
