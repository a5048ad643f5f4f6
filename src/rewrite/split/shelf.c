#include "rewrite/split/shelf.h"

#include "base/memory.h"

enum { MEMORY_MAX = 4 * MIB };

/* Records in the spool. Before them stands the extent of the slot's previous ones. */
struct extent {
	uint64_t offset;
	uint64_t size; /* 0 for none */
};

/* The stage's `made` has the records that are not in the spool yet. */
struct shelf_slot {
	struct stage stage;
	struct shelf *shelf;
	struct extent last;
	struct shelf_slot *next_in_memory;
};

/* If it fails, nothing is lost. */
static int spill(struct shelf *shelf)
{
	struct buffer all = { 0 };
	uint64_t offset = shelf->spool.size;
	int status;

	for (const struct shelf_slot *slot = shelf->first_in_memory; slot;
	     slot = slot->next_in_memory) {
		buffer_add(&all, BYTES_OF(slot->last));
		buffer_add(&all, buffer_bytes(&slot->stage.made));
	}
	status = spool_append(&shelf->spool, buffer_bytes(&all));
	buffer_free(&all);
	if (status)
		return -1;
	for (struct shelf_slot *slot = shelf->first_in_memory; slot; slot = slot->next_in_memory) {
		slot->last = (struct extent){ offset, slot->stage.made.size };
		offset += sizeof(slot->last) + slot->last.size;
		buffer_free(&slot->stage.made);
	}
	shelf->first_in_memory = NULL;
	shelf->in_memory = 0;
	return 0;
}

static int take_records(struct stage *stage, struct bytes records)
{
	struct shelf_slot *slot = (struct shelf_slot *)stage;
	struct shelf *shelf = slot->shelf;

	if (!stage->made.size) {
		slot->next_in_memory = shelf->first_in_memory;
		shelf->first_in_memory = slot;
	}
	shelf->in_memory -= stage->made.capacity;
	buffer_add(&stage->made, records);
	shelf->in_memory += stage->made.capacity;
	return shelf->in_memory > MEMORY_MAX ? spill(shelf) : 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	return take_records(stage, record_bytes(record));
}

struct stage *shelf_slot_new(struct shelf *shelf)
{
	static const struct stage_ops ops = { .samples = take_records, .record = take_record };
	struct shelf_slot *slot = stage_new(&ops, sizeof(*slot), NULL);

	slot->shelf = shelf;
	return &slot->stage;
}

static int replay_extent(const struct spool *spool, struct extent extent, struct buffer *room,
                         struct stage *to)
{
	uint8_t *records = buffer_room(room, extent.size);

	if (spool_read(spool, records, extent.size, extent.offset + sizeof(extent)))
		return -1;
	return stage_records(to, bytes_at(records, extent.size));
}

int shelf_slot_replay(struct stage *stage, struct stage *to)
{
	const struct shelf_slot *slot = (struct shelf_slot *)stage;
	const struct spool *spool = &slot->shelf->spool;
	struct extent *extents = NULL;
	struct buffer room = { 0 };
	size_t count = 0;
	int status = 0;

	for (struct extent extent = slot->last; extent.size && !status;) {
		*APPEND(extents, count) = extent;
		status = spool_read(spool, &extent, sizeof(extent), extent.offset);
	}
	while (count && !status)
		status = replay_extent(spool, extents[--count], &room, to);
	free(extents);
	buffer_free(&room);
	return status || !stage->made.size ? status : stage_records(to, buffer_bytes(&stage->made));
}

void shelf_free(struct shelf *shelf)
{
	spool_free(&shelf->spool);
}
