/*
 * A tool is a chain of stages, and the reader pushes a recording down it.
 * Each call returns 0, or -1 through fail(). What it is given is valid during the call only.
 */
#pragma once

#include "stream/locate.h"

struct stage;

/* What a stage can ask of the planner in front of it (machine/planner.h). */
enum needs {
	NEEDS_ORDER = 1 << 0,      /* samples on the right side of each other record */
	NEEDS_FULL_ORDER = 1 << 1, /* and in time order among themselves */
	NEEDS_MACHINE = 1 << 2,    /* `stage->machine`, as it was at each record's time */
	NEEDS_FRAMES = 1 << 3,     /* call chains with their deferred parts */
	NEEDS_COUNTERS = 1 << 4,   /* counter readings in the order in which they were taken */
	NEEDS_LAST = NEEDS_COUNTERS,
};

/* Where one of the first four is NULL, the data goes on to the next stage. */
struct stage_ops {
	/*
	 * `stage->in` is new. That happens before any record, with `before` NULL, and again if
	 * events, names or tracing data arrive late. Events keep their indexes.
	 */
	int (*describe)(struct stage *stage, const struct preamble *before);

	/* One or more adjacent SAMPLE records, of any events. */
	int (*samples)(struct stage *stage, struct bytes samples);

	/* Any other record, but those that the preamble stands for. */
	int (*record)(struct stage *stage, const uint8_t *record);

	/* A piece of what follows an AUXTRACE record. */
	int (*payload)(struct stage *stage, struct bytes piece);

	/* These reach every stage, first to last. */
	int (*flush)(struct stage *stage); /* the input would block */
	int (*tick)(struct stage *stage);  /* `tick_ms` have passed, with or without input */
	int (*finish)(struct stage *stage);
	void (*release)(struct stage *stage);

	/* Asked once, before `describe`. NULL if the stage takes records as they come. */
	unsigned (*needs)(const struct stage *stage, const struct preamble *preamble);
};

/* The first member of each stage's own struct. */
struct stage {
	const struct stage_ops *ops;
	struct stage *next;
	const struct preamble *in;
	struct machine *machine; /* with NEEDS_MACHINE; gone by the time of `release` */
	struct preamble *out;    /* the last that it published */
	struct buffer made;      /* for the records that it makes */
	int tick_ms;             /* how often it wants a tick; 0 is never */
	uint64_t next_tick_ms;
};

void *stage_new(const struct stage_ops *ops, size_t size, struct stage *next)
	__attribute__((returns_nonnull));

int stage_describe(struct stage *stage, const struct preamble *preamble);

/* Takes over an edited preamble, brings its descriptors up to date and sends it on. */
int stage_publish(struct stage *stage, struct preamble *edited);

static inline int stage_samples(struct stage *stage, struct bytes samples)
{
	while (stage && !stage->ops->samples)
		stage = stage->next;
	return stage && samples.size ? stage->ops->samples(stage, samples) : 0;
}

static inline int stage_record(struct stage *stage, const uint8_t *record)
{
	while (stage && !stage->ops->record)
		stage = stage->next;
	return stage ? stage->ops->record(stage, record) : 0;
}

int stage_payload(struct stage *stage, struct bytes piece);

/* Any mix of samples and other records. */
int stage_records(struct stage *stage, struct bytes records);

/* Sends the records in `stage->made` to the next stage, and empties it. */
int stage_send_made(struct stage *stage);

/* The same, where it holds samples alone. */
int stage_send_made_samples(struct stage *stage);

/* For a stage that cannot take on an event once records have passed. Gives -1. */
int fail_for_late_event(void);

int stages_flush(struct stage *first);

/* Gives the ticks that are due. `*wait_ms` is the time until the next, or -1 if there is none. */
int stages_tick(struct stage *first, int *wait_ms);

int stages_finish(struct stage *first);
void stage_free(struct stage *stage);
void stages_free(struct stage *first);
