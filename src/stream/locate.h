/* Which event a record belongs to, and where its trailer is, found the way perf finds them. */
#pragma once

#include "stream/preamble.h"

const struct event *sparse_id_owner(const struct preamble *preamble, uint64_t id);

/* The event that lists the id, or NULL. */
static inline const struct event *id_owner(const struct preamble *preamble, uint64_t id)
{
	const struct id_index *index = &preamble->ids;
	uint16_t owner;

	if (id - index->first >= index->dense_count)
		return sparse_id_owner(preamble, id);
	owner = index->dense[id - index->first];
	return owner ? &preamble->events[owner - 1] : NULL;
}

/* As id_owner(), but a sole event takes any id, and the first takes 0. */
static inline const struct event *id_event(const struct preamble *preamble, uint64_t id)
{
	return preamble->event_count == 1 || !id ? preamble->events : id_owner(preamble, id);
}

/* Never NULL for a sample that the reader has passed. */
static inline const struct event *sample_event(const struct preamble *preamble,
                                               const uint8_t *sample)
{
	if (!preamble->id_offset)
		return preamble->events;
	return id_event(preamble, load64(sample + preamble->id_offset));
}

static inline uint64_t sample_time(const struct preamble *preamble, const uint8_t *sample)
{
	if (preamble->time_offset)
		return load64(sample + preamble->time_offset);
	return sample_word(&sample_event(preamble, sample)->plan, sample, PART_TIME, 0);
}

struct location {
	const struct event *event; /* NULL if there is none, or its id is unknown */
	size_t body_end;
	struct bytes trailer;
};

/* For any record but a sample. `big_endian` is for one that is not swapped yet. */
struct location record_locate_in(const struct preamble *preamble, const uint8_t *record,
                                 bool big_endian);

static inline struct location record_locate(const struct preamble *preamble, const uint8_t *record)
{
	return record_locate_in(preamble, record, false);
}

/* The event of any record, or NULL. */
const struct event *record_event(const struct preamble *preamble, const uint8_t *record);

/* For any record but a sample. */
uint64_t trailer_word(const struct preamble *preamble, const uint8_t *record, enum sample_part part,
                      uint64_t if_absent);

/* One of the parts that samples and trailers share, from either. */
static inline uint64_t record_word(const struct preamble *preamble, const uint8_t *record,
                                   enum sample_part part, uint64_t if_absent)
{
	if (record_type(record) == RECORD_SAMPLE)
		return sample_word(&sample_event(preamble, record)->plan, record, part, if_absent);
	return trailer_word(preamble, record, part, if_absent);
}

/* The id by which it belongs to its event, or 0. */
uint64_t record_id(const struct preamble *preamble, const uint8_t *record);

/* 0 if it has none. */
static inline uint64_t record_time(const struct preamble *preamble, const uint8_t *record)
{
	if (record_type(record) == RECORD_SAMPLE)
		return sample_time(preamble, record);
	return trailer_word(preamble, record, PART_TIME, 0);
}

/* Appends the record with another string at `text_at`, where its body ends with one. */
int record_replace_text(const struct preamble *preamble, const uint8_t *record, size_t text_at,
                        const char *text, struct buffer *out);
