/* The neutral names that replace private ones. A name always gets the same, numbered as they come.
 */
#pragma once

#include "base/buffer.h"
#include "base/table.h"

enum stand_in_kind {
	STAND_IN_THREAD,
	STAND_IN_BINARY,
	STAND_IN_MODULE,
	STAND_IN_KERNEL_SYMBOL,
	STAND_IN_EVENT,
	STAND_IN_KINDS
};

struct stand_in {
	uint64_t number; /* from 1, within its kind */
	char *name;      /* the original, if that is kept */
	bool kept;
};

/* Zeroed, it keeps nothing. */
struct stand_ins {
	char **keep; /* globs, which the caller's arguments own */
	size_t keep_count;
	struct table by_name[STAND_IN_KINDS];
	struct table kept; /* the names that a glob has matched */
};

/*
 * Whether a glob matches the name or, as for a path, what follows its last slash.
 * If so, the report lists it.
 */
bool stand_ins_keep(struct stand_ins *stand_ins, const char *name);

const struct stand_in *stand_in_for(struct stand_ins *stand_ins, enum stand_in_kind kind,
                                    const char *name) __attribute__((returns_nonnull));

/* Adds a line for each name that was replaced: the stand-in, a tab, and the name. */
void stand_ins_list(const struct stand_ins *stand_ins, struct buffer *text);

/* Notes how many names were replaced, which were kept, and each glob that matched none. */
void stand_ins_report(const struct stand_ins *stand_ins);

void stand_ins_free(struct stand_ins *stand_ins);
