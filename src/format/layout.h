/*
 * The layout table: the items of each record type and header feature.
 * Validation, byte swapping, printing and renumbering all walk it.
 */
#pragma once

#include "base/bytes.h"

enum item_kind {
	ITEM_END,

	/* Numbers of `size` bytes. */
	ITEM_NUMBER,
	ITEM_SIGNED,
	ITEM_HEX,
	ITEM_ADDRESS, /* of code, which may be the kernel's */
	ITEM_REAL,
	ITEM_PID,
	ITEM_ID,
	ITEM_TIME,
	ITEM_WORD_SIZE, /* of the CPU mask after it: 4, or 8 with 4 bytes of padding */
	ITEM_MASK_WORD,
	ITEM_COUNT, /* also the length of the lists and strings after it, or the case to take */
	ITEM_LAST_NUMBER = ITEM_COUNT,

	/* Of `size` bytes, or of the last count if that is 0, or UP_TO_NUL. */
	ITEM_BYTES,
	ITEM_TEXT, /* that perf or the kernel chose: a version, a unit, a list of CPUs */
	ITEM_PATH, /* of a file or a cgroup */
	ITEM_THREAD_NAME,
	ITEM_NAME, /* any other text that a person may have chosen: a host, an event, an argument */

	ITEM_LIST,     /* `inner`, as many times as the last count */
	ITEM_CASE,     /* `inner` if the last count is `size` */
	ITEM_IF,       /* `inner` if flag `size` is set */
	ITEM_UNLESS,   /* `inner` if it is not */
	ITEM_OPTIONAL, /* `inner` if the bytes are there */
};

#define UP_TO_NUL UINT32_MAX

struct item {
	enum item_kind kind;
	uint32_t size;
	const char *name; /* NULL for what is not worth showing */
	const struct item *inner;
};

static inline bool item_is_text(const struct item *item)
{
	return item->kind >= ITEM_TEXT && item->kind <= ITEM_NAME;
}

struct layout_visitor {
	/* Called before the walk reads a count, so it may still swap it. */
	void (*value)(struct layout_visitor *visitor, const struct item *item, struct bytes bytes);
	void (*list)(struct layout_visitor *visitor, const struct item *list, bool opening);
	void (*element)(struct layout_visitor *visitor, const struct item *list, bool opening);
};

/* NULL for a type that we do not know. */
const char *record_type_name(uint32_t type);
/* 0 for a name that we do not know. Case and a PERF_RECORD_ prefix do not matter. */
uint32_t record_type_named(const char *name);
const char *feature_name(uint64_t feature);

/*
 * Walks a record's body, which ends before its trailer, and says whether all items fit.
 * A sample's body follows its plan instead. `visitor` may be NULL.
 */
bool record_walk(const uint8_t *record, size_t body_end, uint64_t read_format,
                 struct layout_visitor *visitor);

/*
 * The first item of this name in a sound record, and its value as a number: empty and 0 if there
 * is none. They walk the table, so code that runs for most records uses bodies.h instead.
 */
struct bytes record_item(const uint8_t *record, const char *name);
uint64_t record_number(const uint8_t *record, const char *name);

bool feature_has_layout(uint64_t feature);
bool feature_walk(uint64_t feature, struct bytes body, struct layout_visitor *visitor);
void attr_walk(struct bytes attr, struct layout_visitor *visitor);
