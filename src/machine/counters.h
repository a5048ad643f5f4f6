/* Turns counter readings, which are running totals, into increases. Feed it in time order. */
#pragma once

#include "base/table.h"
#include "format/stat.h"
#include "machine/exits.h"
#include "stream/locate.h"

enum counter_role { COUNTS_OTHER, COUNTS_CYCLES, COUNTS_INSTRUCTIONS };

enum counter_role counter_role(const struct preamble *preamble, const struct event *event);

struct counter {
	struct count last;
	struct count kept; /* for a tool that writes new totals */
};

struct increase {
	const struct event *event; /* NULL for a group member without an attr */
	uint64_t id;
	struct count reading;
	struct count delta;
	struct counter *counter;
	struct reading_offsets offsets; /* from the start of the record; not for STAT */
};

/* What the STAT records of one event, CPU and thread add up to. */
struct stat_counter {
	struct counter counter;
	struct stat_key key;
	struct count gain; /* in the current round */
	bool in_round;
};

struct counter_key {
	uint64_t id;
	uint32_t index; /* tells apart the members of a group without ids */
	uint32_t tid;
};

enum { RECENT_COUNTERS = 256 };

/* Zeroed, it is ready. */
struct counters {
	struct table threads;
	struct table stats; /* of struct stat_counter */
	struct exits exits;
	struct {
		struct counter_key key;
		struct counter *counter;
	} recent[RECENT_COUNTERS];

	/* Of the latest record. */
	struct increase *increases;
	size_t count;
	size_t capacity;

	/* The counters of the current round. After its STAT_ROUND they stay until the next STAT. */
	struct stat_counter **round;
	size_t round_size;
	bool round_closed;
};

/* Takes any record. Gives how many readings it holds: see `increases`. */
size_t counters_update(struct counters *counters, const struct preamble *preamble,
                       const uint8_t *record);
void counters_free(struct counters *counters);

/*
 * Whether counts have grown since the last STAT_ROUND, as they have in a recording that was cut.
 * `perf stat record -I` ends by repeating its last counts, which is no growth.
 */
bool counters_round_is_open(const struct counters *counters);

/* Writes a new total over a reading, in a copy of its record. */
void increase_store(const struct increase *increase, uint8_t *record, struct count total);

/*
 * These rewrite any record in place, and undo each other. In between each reading is an increase,
 * so records can be dropped or moved without changing what the others weigh.
 */
void totals_to_increases(struct counters *totals, const struct preamble *preamble, uint8_t *record);
void increases_to_totals(struct counters *totals, const struct preamble *preamble, uint8_t *record);

/* The increase of a counter that shared its hardware, as if it had run all the time. */
double scaled_value(struct count count);

/* Whether some group's samples can read both cycles and instructions. */
bool samples_have_ipc(const struct preamble *preamble);
