/*
 * What a recording has said that still holds, beyond the machine's threads and maps: the records
 * that a consumer who joins late must be given (see machine/restater.h).
 */
#pragma once

#include "machine/machine.h"

/* A record that concerns no thread and holds until it is replaced, such as an event's unit. */
struct standing_record {
	uint64_t number; /* counts up from 1, in the order of the table */
	struct buffer record;
};

/* Of one thread. Each record is empty if there has been none. */
struct thread_records {
	struct buffer fork;
	struct buffer namespaces;
	uint64_t namespaces_number; /* the ledger's `updates` at that record */
};

/* Clock data comes ahead of the samples that wait to be sorted, which need the one before. */
enum { CLOCK_DATA_KEPT = 4 };

/* Zeroed, it is empty. */
struct ledger {
	struct table standing;
	uint64_t standing_count;
	struct table threads; /* of struct thread_records, by tid */
	struct table cgroups; /* of struct buffer, by id */
	struct buffer kernel_image;
	struct buffer clock_data[CLOCK_DATA_KEPT]; /* the latest records of it, in turn */
	uint64_t clock_data_count;
	struct exits exits;
	uint64_t updates;
	uint64_t latest_time;
};

bool is_standing_record(const uint8_t *record);

/* Takes any record but a sample, after the machine. Gives the tid of a thread that is no more. */
uint32_t ledger_update(struct ledger *ledger, const struct machine *machine, const uint8_t *record);

/* Each gives NULL if there is none. */
const struct thread_records *ledger_thread(const struct ledger *ledger, uint32_t tid);
const uint8_t *ledger_cgroup(const struct ledger *ledger, uint64_t id);

void ledger_free(struct ledger *ledger);
