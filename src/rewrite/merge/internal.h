/* What the parts of the merge share. */
#pragma once

#include "base/table.h"
#include "format/bodies.h"
#include "machine/counters.h"
#include "rewrite/merge/merge.h"
#include "stream/in/survey.h"
#include "stream/raw_fields.h"
#include "stream/translate.h"

/* Kernel code of one boot, and where it is in the output. */
struct kernel_range {
	uint64_t start;
	uint64_t length;
	uint64_t placed_at;
	const char *module; /* NULL for generated code, which boots do not share */
};

/* Inputs from one boot of one machine share their pids and their kernel addresses. */
struct boot {
	uint16_t number;
	size_t recordings; /* not counting further pieces of the same one */
	struct table new_pids;
	struct kernel_range image;
	struct kernel_range *ranges; /* by start */
	size_t range_count;
};

struct id_change {
	uint64_t old;
	uint64_t new;
};

struct member {
	struct stage stage; /* the next is its lane */
	struct translation translation;
	struct merge *merge;
	struct recording *recording;
	const char *name;
	struct survey survey;

	struct boot *boot;
	struct member *original; /* the first piece of the same recording; maybe this one */
	bool has_pieces;

	uint32_t *events;      /* each one's index in the output */
	uint64_t *first_ids;   /* a new id of each */
	struct id_change *ids; /* by old id */
	size_t id_count;
	struct id_change last_id;

	struct tracepoints tracepoints; /* loaded only if pids may change */

	struct counters counters;
	uint64_t slot; /* of its last round */
	bool ended;
};

struct merge {
	struct member *members; /* those that have a preamble */
	size_t count;
	struct preamble *out;
	struct stage *to;
	struct stage *order;

	struct boot *boots;
	size_t boot_count;
	uint16_t *pid_owners;
	uint32_t fresh_pid;
	const struct member *clock_source;

	const struct member *kernel_source;
	uint64_t lowest_kernel_address;
	struct table names;

	struct table build_ids; /* by path */
	struct table shared;    /* records that several pieces hold */
	uint64_t shared_swept;
	struct table singles; /* records that the output takes from one input only */

	bool only_counts;
	bool configured;
	uint64_t interval;
	struct table slots;  /* of stat streams, by number */
	struct table totals; /* by stat_key */
};

#define FOR_EACH_MEMBER(member, merge)                                                             \
	for (struct member *member = (merge)->members; member < (merge)->members + (merge)->count; \
	     member++)

static inline struct member *member_of(struct translation *translation)
{
	return (struct member *)((char *)translation - offsetof(struct member, translation));
}

/* Says which two inputs cannot be merged, and gives -1. */
#define refuse(a, b, format, ...)                                                                  \
	fail("cannot merge %s and %s: " format, (a)->name, (b)->name, ##__VA_ARGS__)

/* refusals.c */

int check_mergeable(struct merge *merge);
/* One path can stand for only one binary. */
int check_build_id(struct member *member, const uint8_t *record);

/* events.c: makes `merge->out`. */

int plan_events(struct merge *merge);

/* boots.c */

int plan_boots(struct merge *merge);
/* Renumbers the pids that a translated tracepoint sample holds in its raw data. */
void translate_raw_pids(struct member *member, const struct event *from, uint8_t *sample);

/* kernel.c */

bool find_kernel_map(const struct preamble *preamble, struct mapping *mapping);
int plan_kernel(struct merge *merge);
/* Finds the record's code a place. False if the output has that map already. */
bool place_kernel_code(struct member *member, const uint8_t *record);

/* counts.c: stat streams are added up round by round. */

void counts_take(struct member *member, const uint8_t *record);
int counts_release(struct merge *merge);
void counts_free(struct merge *merge);
