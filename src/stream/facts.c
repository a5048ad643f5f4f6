#include "stream/facts.h"

#include "base/memory.h"
#include "format/bodies.h"

static uint8_t *copy_record(const uint8_t *record)
{
	return record ? copy_bytes(record, record_size(record)) : NULL;
}

/* Where the first record of a type is kept, or NULL. */
static uint8_t **slot_for(struct facts *facts, uint32_t type)
{
	switch (type) {
	case RECORD_STAT_CONFIG:
		return &facts->stat_config;
	case RECORD_CPU_MAP:
		return &facts->cpu_map;
	case RECORD_THREAD_MAP:
		return &facts->thread_map;
	case RECORD_TIME_CONV:
		return &facts->time_conv;
	default:
		return NULL;
	}
}

void facts_learn(struct facts *facts, const uint8_t *record)
{
	uint32_t type = record_type(record);
	uint8_t **slot;

	if (type == RECORD_AUXTRACE_INFO)
		facts->hardware_trace = true;
	if (type == RECORD_BUILD_ID)
		buffer_add(&facts->build_ids, record_bytes(record));
	if (type == RECORD_COMM && !facts->workload_pid && !strcmp(comm_name(record), "perf-exec"))
		facts->workload_pid = body_pid(record);
	slot = maps_kernel_image(record) ? &facts->kernel_map : slot_for(facts, type);
	if (slot && !*slot)
		*slot = copy_record(record);
}

void facts_forget(struct facts *facts, uint32_t type)
{
	bool is_kernel_map = facts->kernel_map && record_type(facts->kernel_map) == type;
	uint8_t **slot = is_kernel_map ? &facts->kernel_map : slot_for(facts, type);

	if (type == RECORD_AUXTRACE_INFO)
		facts->hardware_trace = false;
	if (type == RECORD_BUILD_ID)
		facts->build_ids.size = 0;
	if (type == RECORD_COMM)
		facts->workload_pid = 0;
	if (slot) {
		free(*slot);
		*slot = NULL;
	}
}

struct facts facts_copy(const struct facts *facts)
{
	struct facts copy = *facts;

	copy.stat_config = copy_record(facts->stat_config);
	copy.cpu_map = copy_record(facts->cpu_map);
	copy.thread_map = copy_record(facts->thread_map);
	copy.time_conv = copy_record(facts->time_conv);
	copy.kernel_map = copy_record(facts->kernel_map);
	copy.build_ids = (struct buffer){ 0 };
	buffer_add(&copy.build_ids, buffer_bytes(&facts->build_ids));
	return copy;
}

void facts_free(struct facts *facts)
{
	free(facts->stat_config);
	free(facts->cpu_map);
	free(facts->thread_map);
	free(facts->time_conv);
	free(facts->kernel_map);
	buffer_free(&facts->build_ids);
}
