#include "report/dump/round_rows.h"

#include "base/memory.h"
#include "format/stat.h"

enum { ROUND_SIZE_MAX = 64 * MIB };

struct counted {
	const uint8_t *record;
	struct increase increase;
	struct row_group *group;
};

/* The counts that share a row or, with a row for each counter, an IPC. */
struct row_group {
	struct ipc_sums sums;
	bool printed;
};

static struct row_group *group_of(struct table *groups, unsigned split, const uint8_t *stat)
{
	struct stat_key key = stat_parse(stat).key;
	uint32_t place[] = { split & (SPLIT_BY_COUNTER | SPLIT_BY_CPU) ? key.cpu : 0,
		             split & (SPLIT_BY_COUNTER | SPLIT_BY_THREAD) ? key.thread : 0 };

	return table_obtain(groups, BYTES_OF(place), sizeof(struct row_group));
}

static int print_counted(struct round_rows *rows, const struct counted *counted,
                         const uint8_t *closing)
{
	struct query_state *state = rows->state;

	if (counted->group->printed)
		return 0;
	counted->group->printed = !(rows->split & SPLIT_BY_COUNTER);
	state->record = counted->record;
	state->event = counted->increase.event;
	state->reading = &counted->increase;
	state->round = (struct round_in_hand){ closing, counted->group->sums };
	return rows->print(rows->context);
}

/* `closing` is the STAT_ROUND, or NULL. */
static int print_round(struct round_rows *rows, const uint8_t *closing)
{
	struct query_state *state = rows->state;
	struct counted *all = NULL;
	struct table groups = { 0 };
	size_t count = 0;
	/* perf stat -I ends with its last counts once more, which are no new round. */
	bool is_new = closing || !rows->any_closed;
	int status = 0;

	FOR_EACH_RECORD(stat, rows->stats) {
		struct row_group *group = group_of(&groups, rows->split, stat);

		query_take_record(state, stat);
		ipc_sums_add(&group->sums, state->preamble, state->event, state->reading->delta);
		*APPEND(all, count) = (struct counted){ stat, *state->reading, group };
		is_new |= state->reading->delta.value != 0;
	}
	for (size_t i = 0; i < count && is_new && !status; i++)
		status = print_counted(rows, &all[i], closing);
	state->reading = NULL;
	state->round = (struct round_in_hand){ 0 };
	rows->any_closed |= closing != NULL;
	rows->stats.size = 0;
	table_clear(&groups, NULL);
	free(all);
	return status;
}

int round_rows_take(struct round_rows *rows, const uint8_t *record)
{
	if (record_type(record) == RECORD_STAT_ROUND)
		return print_round(rows, record);
	buffer_add(&rows->stats, record_bytes(record));
	return rows->stats.size >= ROUND_SIZE_MAX ? print_round(rows, NULL) : 0;
}

int round_rows_finish(struct round_rows *rows)
{
	return print_round(rows, NULL);
}

void round_rows_free(struct round_rows *rows)
{
	buffer_free(&rows->stats);
}
