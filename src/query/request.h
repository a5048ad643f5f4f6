/* The selectors on perf-filter's command line, and the one condition that they come to. */
#pragma once

#include "query/expression.h"
#include "query/time_spans.h"

enum selector {
	SELECT_PID,
	SELECT_TID,
	SELECT_CPU,
	SELECT_COMM,
	SELECT_DSO,
	SELECT_SYMBOL,
	SELECTOR_COUNT
};

struct event_choice {
	char **patterns;
	size_t count;
};

/* Zeroed, it selects everything. */
struct request {
	struct node *lists[SELECTOR_COUNT];
	struct node *where;
	struct event_choice events;
	struct time_spans spans;
	bool invert;
	bool in_place; /* the result replaces the input, so it must not be empty */

	/* Set by request_compile(). The sets lie within the condition; each may be NULL. */
	struct node *condition;
	struct set *event_set; /* of indexes, to be filled when the events are known */
	struct set *time_set;  /* likewise, from the spans */
	const struct set *cpu_set;
	bool suits_counts; /* it asks only for times, CPUs and events */
};

/* As in perf, these two replace what was given before. */
int request_set_list(struct request *request, enum selector selector, const char *list);
int request_set_time(struct request *request, const char *text);

int request_add_events(struct request *request, const char *list);
int request_add_where(struct request *request, const char *text, size_t *error_position);

void request_compile(struct request *request);
void request_free(struct request *request);

/* Marks the chosen events. Fails if a pattern matches none. */
int event_choice_apply(const struct event_choice *choice, const struct preamble *preamble,
                       bool *chosen);
