#include "report/export/tracks.h"

#include "base/memory.h"

enum { HELD_SIZE_MAX = 4 * MIB };

struct chunk {
	uint64_t offset;
	size_t size;
	uint64_t earliest;
};

struct track *tracks_obtain(struct tracks *tracks, struct track_key key)
{
	if (!tracks->latest || memcmp(&tracks->latest->key, &key, sizeof(key)) != 0) {
		tracks->latest = table_obtain(&tracks->all, BYTES_OF(key), sizeof(struct track));
		tracks->latest->key = key;
	}
	return tracks->latest;
}

static uint64_t earliest_of(struct bytes points)
{
	uint64_t earliest = UINT64_MAX;

	for (size_t at = 0; at < points.size; at += sizeof(struct point))
		earliest = MIN(earliest, load64(points.data + at));
	return earliest;
}

static int spool_held(struct tracks *tracks)
{
	TABLE_FOR_EACH(struct track, track, &tracks->all) {
		struct bytes points = buffer_bytes(&track->held);

		if (!points.size)
			continue;
		*APPEND(track->chunks, track->chunk_count) =
			(struct chunk){ tracks->spool.size, points.size, earliest_of(points) };
		if (spool_append(&tracks->spool, points))
			return -1;
		buffer_free(&track->held);
	}
	tracks->held_size = 0;
	return 0;
}

int track_add(struct tracks *tracks, struct track *track, struct point point,
              const struct name *comm)
{
	track->first_time = track->length++ ? MIN(track->first_time, point.time) : point.time;
	if (point.time < track->last_time) {
		track->shuffled = true;
	} else {
		track->last_time = point.time;
		track->comm = comm;
	}
	buffer_add(&track->held, BYTES_OF(point));
	tracks->held_size += sizeof(point);
	return tracks->held_size < HELD_SIZE_MAX ? 0 : spool_held(tracks);
}

static int add_part(const struct tracks *tracks, const struct track *track, size_t part,
                    struct buffer *points)
{
	const struct chunk *chunk;

	if (part == track->chunk_count) {
		buffer_add(points, buffer_bytes(&track->held));
		return 0;
	}
	chunk = &track->chunks[part];
	return spool_read(&tracks->spool, buffer_extend(points, chunk->size), chunk->size,
	                  chunk->offset);
}

int track_read(const struct tracks *tracks, const struct track *track, size_t part,
               struct buffer *points)
{
	points->size = 0;
	return add_part(tracks, track, part, points);
}

static int compare_points(const void *a, const void *b)
{
	return COMPARE(load64(a), load64(b));
}

static void sort_points(struct buffer *points)
{
	sort_array(points->data, points->size / sizeof(struct point), sizeof(struct point),
	           compare_points);
}

/* Replaces a chunk with those of `waiting` that no later part has a point before. */
static int settle_chunk(struct tracks *tracks, struct chunk *chunk, struct buffer *waiting,
                        uint64_t limit)
{
	size_t size = 0;

	spool_discard(&tracks->spool, chunk->offset, chunk->size);
	sort_points(waiting);
	while (size < waiting->size && load64(waiting->data + size) <= limit)
		size += sizeof(struct point);
	chunk->offset = tracks->spool.size;
	chunk->size = size;
	if (spool_append(&tracks->spool, bytes_at(waiting->data, size)))
		return -1;
	buffer_drop_front(waiting, size);
	return 0;
}

int track_sort(struct tracks *tracks, struct track *track)
{
	struct buffer waiting = { 0 };
	uint64_t later;
	int status = 0;

	if (!track->shuffled)
		return 0;
	/* From here on, a chunk's `earliest` is that of all that follows it. */
	later = earliest_of(buffer_bytes(&track->held));
	for (size_t i = track->chunk_count; i--;) {
		uint64_t own = track->chunks[i].earliest;

		track->chunks[i].earliest = later;
		later = MIN(later, own);
	}
	for (size_t i = 0; i < track->chunk_count && !status; i++)
		status = add_part(tracks, track, i, &waiting)
		                 ? -1
		                 : settle_chunk(tracks, &track->chunks[i], &waiting,
		                                track->chunks[i].earliest);
	buffer_add(&track->held, buffer_bytes(&waiting));
	sort_points(&track->held);
	buffer_free(&waiting);
	return status;
}

static void free_track(void *value)
{
	struct track *track = value;

	free(track->chunks);
	buffer_free(&track->held);
}

void tracks_free(struct tracks *tracks)
{
	table_clear(&tracks->all, free_track);
	spool_free(&tracks->spool);
}
