/*
 * A merged recording lists the captures that it holds, and what the merge did to each. A later
 * merge undoes that, and so treats it as it would have treated those captures themselves.
 *
 * perf aborts on records and features that it does not know. So the list lies in the padding of
 * the feature that gives perf's version, after the NUL, where every consumer skips it.
 */
#pragma once

#include "rewrite/merge/identity.h"

enum { CAPTURE_COUNT_MAX = 16384 };

struct manifest_entry {
	uint64_t first_id; /* the capture's ids are those from here to the next entry's */
	uint64_t id_shift; /* what was added to its ids */
	uint64_t time_shift;
	struct identity identity;
};

struct manifest {
	struct manifest_entry *entries;
	size_t count;
	bool several_boots; /* so pids and kernel addresses may have been changed */
};

/*
 * False if there is none, or if another tool has changed the ids that it rests on.
 * The caller frees the entries.
 */
bool manifest_read(const struct preamble *preamble, struct manifest *manifest);

/* Call it once the ids and the clock data are final. */
void manifest_write(struct preamble *preamble, const struct manifest *manifest);
void manifest_remove(struct preamble *preamble);

/* Leaves it as if each capture had lost its kernel's map before the merge. */
void manifest_forget_kernel(struct preamble *preamble);
