/* What hiperf, OpenHarmony's recorder, adds to the format, and the same in perf's terms. */
#pragma once

#include "format/sample.h"

enum {
	HIPERF_MERGED_LIBRARIES = RECORD_FINISHED_INIT, /* but with a body */
	HIPERF_CALLSTACK = 0x7fffffff,
};

/* A list of the processes that a microkernel call passed through. It follows REGS_USER. */
#define SAMPLE_HIPERF_SERVER_PIDS BIT(31)

/* hiperf's CMDLINE is one string. Appends it as perf's list, or is false if `body` is not that. */
bool hiperf_command_line(struct bytes body, struct buffer *list);

/*
 * With --dedup_stack a sample has an empty call chain, and ends in the index of its innermost
 * frame in a table. Each frame there has the index of its caller. A zeroed table is empty.
 */
struct hiperf_stacks {
	struct hiperf_frame *frames;
	size_t count;
};

/* From the body of HIPERF_STACK_TABLE. False if that is cut short; what it has is kept. */
bool hiperf_stacks_parse(struct hiperf_stacks *stacks, struct bytes body);
void hiperf_stacks_free(struct hiperf_stacks *stacks);

/*
 * These edit one record that is all of `record`, and that need not be sound. They leave alone
 * what they cannot make sense of. The plan does not have SAMPLE_HIPERF_SERVER_PIDS.
 */
void hiperf_drop_server_pids(const struct sample_plan *plan, struct buffer *record);
void hiperf_restore_stack(const struct hiperf_stacks *stacks, const struct sample_plan *plan,
                          struct buffer *record);
/* The maps and names that hiperf makes up have no trailer, whatever the attr says. */
void hiperf_add_trailer(const struct sample_plan *plan, struct buffer *record);
