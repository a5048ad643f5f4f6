/* EVENT_DESC, GROUP_DESC and the tracing data repeat what the events say. This keeps them in step.
 */
#pragma once

#include "stream/preamble.h"

/* These two copy into the events, and are false if the feature does not fit them. */
bool descriptors_read_names(struct preamble *preamble);
bool descriptors_read_groups(struct preamble *preamble);

/* Names the events that the recording does not. */
void descriptors_derive_names(struct preamble *preamble);

/* Makes EVENT_DESC anew from the events, whether or not there was one. */
void descriptors_write_names(struct preamble *preamble);

/* Rebuilds the descriptors that are there and have gone stale. */
void descriptors_refresh(struct preamble *preamble);

/*
 * In a file, FEATURE_BRANCH_STACK turns perf report into a table of branches, which leaves out the
 * samples that have none. A file keeps its recorder's choice, unless it has no branches to show.
 */
bool descriptors_fit_branch_table(const struct preamble *preamble);
void descriptors_mark_branch_table(struct preamble *preamble);

/* perf cannot read a tracepoint that the tracing data lacks. True if any had to be added. */
bool descriptors_complete_tracing(struct preamble *preamble);
