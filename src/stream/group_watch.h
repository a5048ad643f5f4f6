/*
 * perf report shows a group in its leader's table, and skips that table if the leader has no
 * samples. The members' samples then appear nowhere. This finds such groups.
 */
#pragma once

#include "stream/preamble.h"

struct group_watch {
	bool *has_samples; /* by event */
	size_t event_count;
	size_t leaders_waiting; /* for their first sample */
};

/* Call with each new preamble. */
void group_watch_describe(struct group_watch *watch, const struct preamble *preamble);

/* Costs nothing once each leader has a sample. */
void group_watch_samples(struct group_watch *watch, const struct preamble *preamble,
                         struct bytes samples);

/* Whether this event leads a group that has samples, and has none itself. */
bool group_is_hidden(const struct group_watch *watch, const struct event *event);

void group_watch_free(struct group_watch *watch);
