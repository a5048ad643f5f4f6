#include "stream/in/dialect.h"

#include "format/bodies.h"

#include <inttypes.h>

bool dialect_owns(const struct dialect *dialect, struct record_head head)
{
	if (is_simpleperf_type(head.type))
		return dialect->may_be_simpleperf;
	return dialect->is_hiperf &&
	       (head.type == HIPERF_CALLSTACK ||
	        (head.type == HIPERF_MERGED_LIBRARIES && head.size > RECORD_HEADER_SIZE));
}

const uint8_t *dialect_translate(const struct dialect *dialect, const struct preamble *preamble,
                                 const uint8_t *record, struct buffer *room)
{
	const struct event *event;

	if (!dialect->is_hiperf || !is_kernel_record(record) || !preamble->event_count)
		return record;
	buffer_set(room, record_bytes(record));
	if (record_type(record) != RECORD_SAMPLE) {
		hiperf_add_trailer(&preamble->events->plan, room);
		return room->data;
	}
	event = room->size >= preamble->id_offset + 8u ? sample_event(preamble, record) : NULL;
	if (event && dialect->has_server_pids)
		hiperf_drop_server_pids(&event->plan, room);
	if (event && dialect->stacks.count)
		hiperf_restore_stack(&dialect->stacks, &event->plan, room);
	return room->data;
}

void dialect_count(struct dialect *dialect, uint32_t type)
{
	if (is_simpleperf_type(type))
		dialect->left_out[type - SIMPLEPERF_KERNEL_SYMBOL]++;
	else
		dialect->left_out[type == HIPERF_CALLSTACK ? LEFT_OUT_CALLSTACK
		                                           : LEFT_OUT_MERGED_LIBRARIES]++;
}

/*
 * Where the kernel hid its addresses, every module seems to start at 0. simpleperf lets the last
 * one reach to the end of memory, so it would get all of the kernel's samples. hiperf ends with
 * a second map of the kernel, at an address that it never filled in.
 */
static bool drops_kernel_map(struct dialect *dialect, const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);

	if (mapping_is_kernel_image(&mapping)) {
		dialect->kernel_is_hidden |= !mapping.start;
		return dialect->is_hiperf && mapping.start == UINT64_MAX;
	}
	/* perf itself may put one small module at 0, where it does no harm. */
	if (mapping.start || !(dialect->kernel_is_hidden || mapping.length > INT32_MAX))
		return false;
	dialect->left_out[LEFT_OUT_MODULE_MAP]++;
	return true;
}

bool dialect_drops(struct dialect *dialect, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (!dialect_owns(dialect, head_of(record, false)))
		return is_mapping(record) && record_cpumode(record) == CPUMODE_KERNEL &&
		       drops_kernel_map(dialect, record);
	if (is_simpleperf_type(type) && dialect->gathered)
		dialect->gathered--;
	else
		dialect_count(dialect, type);
	return true;
}

static void note_left_out(const char *input, uint64_t count, const char *recorder, const char *name)
{
	if (count)
		note("%s: left out %" PRIu64 " %s record%s of %s's own, which perf cannot read",
		     input, count, name, count == 1 ? "" : "s", recorder);
}

void dialect_report(const struct dialect *dialect, const char *input)
{
	const uint64_t *counts = dialect->left_out;

	for (uint32_t type = SIMPLEPERF_KERNEL_SYMBOL; type < SIMPLEPERF_TYPE_LIMIT; type++) {
		const char *name = simpleperf_type_name(type);

		note_left_out(input, counts[type - SIMPLEPERF_KERNEL_SYMBOL], "simpleperf",
		              name ? name : "unknown");
	}
	note_left_out(input, counts[LEFT_OUT_MERGED_LIBRARIES], "hiperf", "merged-library");
	note_left_out(input, counts[LEFT_OUT_CALLSTACK], "hiperf", "CALLSTACK");
	if (dialect->has_server_pids)
		note("%s: left out hiperf's server pids, which perf cannot read", input);
	if (counts[LEFT_OUT_MODULE_MAP])
		note("%s: left out the maps of %" PRIu64
		     " kernel module%s, whose addresses were hidden from the recorder",
		     input, counts[LEFT_OUT_MODULE_MAP],
		     counts[LEFT_OUT_MODULE_MAP] == 1 ? "" : "s");
}

void dialect_free(struct dialect *dialect)
{
	hiperf_stacks_free(&dialect->stacks);
}
