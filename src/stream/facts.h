/*
 * What kind of recording this is, as the records before its first sample tell. Those records
 * still reach the stages in their turn. A stage that adds or drops one corrects the facts of the
 * preamble that it publishes.
 */
#pragma once

#include "format/record.h"

struct facts {
	bool hardware_trace;   /* Intel PT and the like */
	uint32_t workload_pid; /* of the command that perf started, or 0 */

	/* The first record of each kind, or NULL. */
	uint8_t *stat_config; /* there are counter rounds */
	uint8_t *cpu_map;
	uint8_t *thread_map;
	uint8_t *time_conv;
	uint8_t *kernel_map; /* of the kernel's own image; only its body is to be read */

	struct buffer build_ids; /* BUILD_ID records; more may come later */
};

/* A recording's opening is what comes before the first record of these types. */
static inline bool ends_opening(uint32_t type)
{
	return type == RECORD_SAMPLE || type == RECORD_STAT || type == RECORD_STAT_ROUND ||
	       type == RECORD_FINISHED_INIT || type == RECORD_FINISHED_ROUND;
}

/* Takes note of one sound record. */
void facts_learn(struct facts *facts, const uint8_t *record);

/* Undoes what records of this type told. */
void facts_forget(struct facts *facts, uint32_t type);

struct facts facts_copy(const struct facts *facts);
void facts_free(struct facts *facts);
