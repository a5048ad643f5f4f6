/* A unit is the tree of entries that describes one compiled source file. */
#pragma once

#include "base/table.h"
#include "symbols/debug_info/abbreviations.h"

/* The units of one file, each opened when it is first asked for. */
struct units {
	struct sections sections;
	struct units *shared;  /* the file into which dwz moved entries and strings, or NULL */
	struct unit *skeleton; /* for a .dwo file: the unit of the binary that stands for it */
	struct table opened;
	struct table abbreviations;
	bool listed;
	uint64_t *offsets;
	size_t count;
};

struct entry {
	uint64_t offset;
	struct form_value values[AT_COUNT];
};

struct unit {
	struct units *file;
	uint64_t offset;
	uint64_t end;
	struct encoding encoding;
	struct abbreviations *abbreviations; /* NULL if the unit is damaged, or holds only a type */
	struct entry root;
};

void units_free(struct units *file);
/* Fills in `offsets` and `count`. */
void units_list(struct units *file);
/* NULL if no unit that can describe functions starts there. */
struct unit *units_at(struct units *file, uint64_t offset);

/* What the value of an attribute in this unit means. A string may be NULL. */
const char *unit_string(const struct unit *unit, struct form_value value);
uint64_t unit_address(const struct unit *unit, struct form_value value);
/* Reads the entry that `reference` points to, and gives its unit or NULL. */
struct unit *unit_follow(struct unit *unit, struct form_value reference, struct entry *entry);

/* The unit that has the addresses and the line table: its skeleton, or else itself. */
static inline const struct unit *unit_in_binary(const struct unit *unit)
{
	return unit->file->skeleton ? unit->file->skeleton : unit;
}

/* Visits an entry and all below it, parents first. */
struct walk {
	const struct unit *unit;
	struct cursor cursor;
	size_t depth;      /* of the entry just found; 0 for the one at the start */
	size_t shallowest; /* the least depth on the way to it from the one before */
	size_t next_depth;
	bool finished;
};

struct walk walk_from(const struct unit *unit, uint64_t offset);
/* Finds the next inlined call, or the next function that has code, as `tag` says. */
bool walk_to(struct walk *walk, uint32_t tag, struct entry *entry);
