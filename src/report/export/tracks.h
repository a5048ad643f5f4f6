/* Every sample's time, weight and stack, by thread and event. Most of them wait in a spool. */
#pragma once

#include "base/file.h"
#include "profile/stacks.h"

struct point {
	uint64_t time;
	uint64_t weight;
	uint32_t stack;
} __attribute__((packed));

struct track_key {
	uint32_t pid;
	uint32_t tid;
	uint32_t series;
};

struct track {
	struct track_key key;
	const struct name *comm; /* at its last time */
	uint64_t first_time;
	uint64_t last_time;
	size_t length;
	bool shuffled; /* a point has come before an earlier one */

	struct chunk *chunks; /* in the spool */
	size_t chunk_count;
	struct buffer held; /* the points after those */
};

/* Zeroed, it has none. */
struct tracks {
	struct table all;
	struct track *latest;
	struct spool spool;
	size_t held_size;
};

struct track *tracks_obtain(struct tracks *tracks, struct track_key key);
void tracks_free(struct tracks *tracks);

/* The rest give 0, or -1 through fail(). */
int track_add(struct tracks *tracks, struct track *track, struct point point,
              const struct name *comm);

/* Puts the points in time order. It takes as much memory as they are out of order. */
int track_sort(struct tracks *tracks, struct track *track);

/* Gives the points a part at a time. The parts are numbered from 0 to `chunk_count`. */
int track_read(const struct tracks *tracks, const struct track *track, size_t part,
               struct buffer *points);
