/*
 * What the makers of waits and of system calls share. A span is a stretch of one thread's time.
 * It becomes a sample of a new event when it ends: the sample has that time, the span's length as
 * its period, and the stack from when it began. So records in time order stay in time order.
 */
#pragma once

#include "machine/exits.h"
#include "query/event_kind.h"
#include "rewrite/waits/capture_times.h"
#include "rewrite/waits/clock_choice.h"
#include "rewrite/waits/loss_watcher.h"
#include "rewrite/waits/pauses.h"
#include "rewrite/waits/silence_watcher.h"

struct span {
	uint32_t key;
	bool exited;
	uint64_t ids;        /* as in PART_TID */
	uint64_t cpu;        /* where it began, as in PART_CPU */
	uint64_t start;      /* 0 unless it is open */
	bool unseen;         /* it began before the thread was first seen */
	struct buffer stack; /* its sample, as far as that is known; or empty */
	uint32_t source;     /* the event that gave the stack */
	uint32_t capture;    /* the one that began it */
	struct clock_choice clocks;
};

static inline uint64_t thread_ids(uint32_t pid, uint32_t tid)
{
	return pid | (uint64_t)tid << 32;
}

enum { RECENT_SPANS = 1024 };

/* The first member of each maker. */
struct spans {
	struct stage stage;
	struct gaps *gaps;
	const struct silence *silence;
	const char *noun;      /* what notes call them */
	bool includes_running; /* a thread may run during a span, as in a system call */
	uint64_t now;          /* the latest time so far */

	struct table threads;
	struct span *recent[RECENT_SPANS];
	struct exits exits;
	struct capture_times captures;
	struct pauses pauses; /* of the first capture, whose command line a merge keeps */
	bool outlasts_delays; /* -D leaves the event on that times the spans */
	uint64_t first;       /* the time of that capture's first record, or 0 */
	bool sole_capture_began;

	uint64_t count;
	uint64_t stackless;
	uint64_t doubtful;
	uint64_t paused;
};

/* `preamble` is the input's. */
void spans_init(struct spans *spans, const struct preamble *preamble, const char *noun,
                struct gaps *gaps, const struct silence *silence);

/* An attr for a new event, which perf takes for a clock. */
struct attr spans_attr(enum timed_event kind);

/* Lets samples of `attr` hold the stacks and CPUs of `source`. */
int spans_take_stacks_of(struct attr *attr, const struct event *source);

/* Publishes the stage's preamble with the new event last. */
int spans_describe(struct spans *spans, const struct preamble *before, const char *name,
                   struct attr attr);

struct span *spans_look_up(struct spans *spans, uint32_t key) __attribute__((returns_nonnull));

/* A thread's span, open or not. */
static inline struct span *spans_get(struct spans *spans, uint32_t key)
{
	struct span *span = spans->recent[key % RECENT_SPANS];

	return span && span->key == key ? span : spans_look_up(spans, key);
}

void spans_forget(struct spans *spans, struct span *span);

bool spans_see_capture(struct spans *spans, const uint8_t *record, uint64_t time);

/* Call for each record, and then `now` is its time if it has one. True when that sets `first`. */
static inline bool spans_see(struct spans *spans, const uint8_t *record, uint64_t time)
{
	if (!is_real_time(time))
		return false;
	if (time > spans->now)
		spans->now = time;
	return !spans->sole_capture_began && spans_see_capture(spans, record, time);
}

/* Whether it is open, and another capture began it than that of the latest record. */
static inline bool spans_is_foreign(const struct spans *spans, const struct span *span)
{
	return span->capture != spans->captures.current && span->start;
}

int spans_end_foreign(struct spans *spans, struct span *span);

/* Call when a record shows the thread past the end of any span that another capture began. */
static inline int spans_take_over(struct spans *spans, struct span *span)
{
	return spans_is_foreign(spans, span) ? spans_end_foreign(spans, span) : 0;
}

/* Takes the stack for the span, which may be yet to begin, from one of the input's samples. */
int spans_keep_stack(const struct spans *spans, struct span *span, const uint8_t *sample);

/* Begins it now, in the thread and on the CPU that wrote the record. It keeps its stack. */
void spans_open(struct spans *spans, struct span *span, const uint8_t *record);

/* Ends it now, if it is open and not foreign, and adds its sample to `stage.made`. */
int spans_close(struct spans *spans, struct span *span);

/* Ends it without a sample. */
static inline void span_cancel(struct span *span)
{
	span->start = 0;
	span->unseen = false;
	span->stack.size = 0;
}

/* Adds a copy of one of the input's samples to `stage.made`, as one of the new event. */
int spans_add_copy(struct spans *spans, const uint8_t *sample, uint64_t period);

/* Follows threads as they start, exec and exit, and sends the record on after what was made. */
int spans_pass_record(struct spans *spans, const uint8_t *record);

/* For a stage_ops. The first closes the spans that are still open. */
int spans_finish(struct stage *stage);
void spans_release(struct stage *stage);
unsigned spans_needs(const struct stage *stage, const struct preamble *preamble);
