/* Stat streams are merged by adding up their counters, interval by interval. */
#include "base/memory.h"
#include "format/stat.h"
#include "rewrite/merge/internal.h"

struct slot {
	uint64_t number;
	uint64_t time;
	bool final;
	struct table increases; /* of struct count, by stat_key */
};

static void add_count(struct table *table, struct bytes key, struct count increase)
{
	struct count *sum = table_obtain(table, key, sizeof(*sum));

	*sum = count_plus(*sum, increase);
}

static void take_round(struct member *member, const uint8_t *record)
{
	uint64_t interval = member->merge->interval;
	uint64_t time = stat_round_time(record);
	struct slot *slot;

	/* Rounds come a little late, and the last one early. */
	member->slot = MAX(member->slot + 1,
	                   interval ? time / interval + (time % interval > interval / 4) : 0);
	slot = table_obtain(&member->merge->slots, BYTES_OF(member->slot), sizeof(*slot));
	slot->number = member->slot;
	slot->time = MAX(slot->time, time);
	slot->final = stat_round_is_final(record);
	for (size_t i = 0; i < member->counters.round_size; i++) {
		struct stat_key key = member->counters.round[i]->key;
		uint32_t event = member->events[id_event(member->stage.in, key.id)->index];

		key.id = event_first_id(&member->merge->out->events[event]);
		add_count(&slot->increases, BYTES_OF(key), member->counters.round[i]->gain);
	}
}

void counts_take(struct member *member, const uint8_t *record)
{
	counters_update(&member->counters, member->stage.in, record);
	if (record_type(record) == RECORD_STAT_ROUND)
		take_round(member, record);
}

static void release_slot(void *slot)
{
	table_clear(&((struct slot *)slot)->increases, NULL);
}

static int send_slot(struct merge *merge, struct slot *slot)
{
	struct buffer records = { 0 };
	int status;

	TABLE_FOR_EACH(struct count, increase, &slot->increases)
		add_count(&merge->totals, table_key(increase), *increase);
	TABLE_FOR_EACH(struct count, total, &merge->totals) {
		struct stat_value value = { .count = *total };

		memcpy(&value.key, table_key(total).data, sizeof(value.key));
		stat_build(&records, &value);
	}
	stat_round_add(&records, slot->final, slot->time, merge->out->facts.stat_config);
	status = stage_records(merge->to, buffer_bytes(&records));
	buffer_free(&records);
	release_slot(slot);
	table_remove(&merge->slots, slot);
	return status;
}

static int compare_slots(const void *a, const void *b)
{
	return COMPARE((*(struct slot *const *)a)->number, (*(struct slot *const *)b)->number);
}

int counts_release(struct merge *merge)
{
	uint64_t complete = UINT64_MAX;
	struct slot **due = NULL;
	size_t count = 0;
	int status = 0;

	FOR_EACH_MEMBER(member, merge)
		if (!member->ended)
			complete = MIN(complete, member->slot);
	TABLE_FOR_EACH(struct slot, slot, &merge->slots)
		if (slot->number <= complete)
			*APPEND(due, count) = slot;
	sort_array(due, count, sizeof(struct slot *), compare_slots);
	for (size_t i = 0; i < count && !status; i++)
		status = send_slot(merge, due[i]);
	free(due);
	return status;
}

void counts_free(struct merge *merge)
{
	FOR_EACH_MEMBER(member, merge)
		counters_free(&member->counters);
	table_clear(&merge->slots, release_slot);
	table_clear(&merge->totals, NULL);
}
