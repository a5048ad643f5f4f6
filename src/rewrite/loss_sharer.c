#include "rewrite/loss_sharer.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"

/* LOST is LOST_SAMPLES with an id before the count. */
enum { COUNT_AT = RECORD_HEADER_SIZE, ID_SIZE = 8 };

struct loss_sharer {
	struct stage stage;
	struct table restated; /* how many losses, by the index of their event */
	struct buffer totals;  /* held until the input ends */
	struct buffer latest;  /* the last LOST_SAMPLES with a time that came in */
};

static uint64_t *restated_for(struct loss_sharer *sharer, const uint8_t *record)
{
	const struct event *event = record_event(sharer->stage.in, record);
	uint64_t index = event ? event->index : 0;

	return table_obtain(&sharer->restated, BYTES_OF(index), sizeof(uint64_t));
}

static int restate(struct loss_sharer *sharer, const uint8_t *lost)
{
	const struct event *event = record_event(sharer->stage.in, lost);
	struct buffer *made = &sharer->stage.made;

	/* Only an event that counts its losses gets a total. */
	if (!event || !(event->plan.read_format & READ_LOST))
		return 0;
	buffer_set(made, bytes_from(record_bytes(lost), ID_SIZE));
	store(made->data, 4, RECORD_LOST_SAMPLES);
	store(made->data + 4, 2, 0);
	store(made->data + 6, 2, made->size);
	/* A piece that is split again has it already. */
	if (bytes_equal(buffer_bytes(made), buffer_bytes(&sharer->latest))) {
		made->size = 0;
		return 0;
	}
	*restated_for(sharer, lost) += lost_count(lost);
	return stage_send_made(&sharer->stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct loss_sharer *sharer = (struct loss_sharer *)stage;
	uint32_t type = record_type(record);

	if (type == RECORD_LOST && record_time(stage->in, record) && restate(sharer, record))
		return -1;
	if (type == RECORD_LOST_SAMPLES && record_time(stage->in, record)) {
		buffer_set(&sharer->latest, record_bytes(record));
	} else if (type == RECORD_LOST_SAMPLES && lost_count(record) && sharer->totals.size < MIB) {
		buffer_add(&sharer->totals, record_bytes(record));
		return 0;
	}
	return stage_record(stage->next, record);
}

static void deduct(uint8_t *total, uint64_t *restated)
{
	uint64_t both = MIN(lost_count(total), *restated);

	store(total + COUNT_AT, 8, lost_count(total) - both);
	*restated -= both;
}

/* Events share a buffer, so a LOST record may name another event than the one that lost. */
static int finish(struct stage *stage)
{
	struct loss_sharer *sharer = (struct loss_sharer *)stage;
	struct buffer *totals = &sharer->totals;
	uint64_t misnamed = 0;

	for (size_t at = 0; at < totals->size; at += record_size(totals->data + at))
		deduct(totals->data + at, restated_for(sharer, totals->data + at));
	TABLE_FOR_EACH(uint64_t, count, &sharer->restated)
		misnamed += *count;
	for (size_t at = 0; at < totals->size; at += record_size(totals->data + at)) {
		deduct(totals->data + at, &misnamed);
		if (lost_count(totals->data + at) && stage_record(stage->next, totals->data + at))
			return -1;
	}
	return 0;
}

static void release(struct stage *stage)
{
	struct loss_sharer *sharer = (struct loss_sharer *)stage;

	table_clear(&sharer->restated, NULL);
	buffer_free(&sharer->totals);
	buffer_free(&sharer->latest);
}

struct stage *loss_sharer_new(struct stage *next)
{
	static const struct stage_ops ops = { .record = take_record,
		                              .finish = finish,
		                              .release = release };

	return stage_new(&ops, sizeof(struct loss_sharer), next);
}
