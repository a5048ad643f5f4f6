#include "rewrite/waits/loss_watcher.h"

#include "base/memory.h"
#include "format/stat.h"
#include "stream/sweeps.h"

struct loss_watcher {
	struct stage stage;
	struct gaps *gaps;
	struct sweeps sweeps;
	struct table cpus; /* by id, for records that do not say their CPU */
	uint64_t last_id;
	uint32_t last_cpu;
	uint64_t *newest; /* by CPU, each of which has a buffer */
};

static uint32_t cpu_of(struct loss_watcher *watcher, const uint8_t *record)
{
	uint32_t cpu = (uint32_t)record_word(watcher->stage.in, record, PART_CPU, NO_CPU);
	uint64_t id;

	if (cpu != NO_CPU)
		return cpu;
	id = record_id(watcher->stage.in, record);
	if (id != watcher->last_id) {
		const uint32_t *listed = table_find(&watcher->cpus, BYTES_OF(id));

		watcher->last_id = id;
		watcher->last_cpu = listed ? *listed : NO_CPU;
	}
	return watcher->last_cpu;
}

static void add_gap(struct gaps *gaps, uint64_t from, uint64_t to)
{
	gaps->next_from = gaps->ahead_count ? MIN(gaps->next_from, from) : from;
	gaps->sorted = false;
	*APPEND(gaps->ahead, gaps->ahead_count) = (struct gap){ from, to };
}

/* A buffer loses records from its last one on, but not before perf last emptied it. */
static inline void see(struct loss_watcher *watcher, const uint8_t *record)
{
	uint64_t time = record_time(watcher->stage.in, record);
	uint32_t cpu = cpu_of(watcher, record);

	if (record_type(record) == RECORD_LOST)
		add_gap(watcher->gaps,
		        MAX(watcher->sweeps.bound, cpu < CPU_COUNT_MAX ? watcher->newest[cpu] : 0),
		        is_real_time(time) ? time : watcher->sweeps.newest);
	if (!is_real_time(time))
		return;
	sweeps_see(&watcher->sweeps, time);
	if (cpu < CPU_COUNT_MAX)
		watcher->newest[cpu] = time;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		see((struct loss_watcher *)stage, sample);
	return stage_samples(stage->next, samples);
}

static void take_id_index(struct loss_watcher *watcher, const uint8_t *record)
{
	for (size_t i = 0; i < id_index_count(record); i++) {
		struct id_index_entry entry = id_index_entry(record, i);

		*(uint32_t *)table_obtain(&watcher->cpus, BYTES_OF(entry.id), sizeof(uint32_t)) =
			(uint32_t)entry.cpu;
	}
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct loss_watcher *watcher = (struct loss_watcher *)stage;

	losses_add(&watcher->gaps->losses, record);
	if (is_kernel_record(record))
		see(watcher, record);
	else if (record_type(record) == RECORD_FINISHED_ROUND)
		sweeps_mark(&watcher->sweeps);
	else if (record_type(record) == RECORD_ID_INDEX)
		take_id_index(watcher, record);
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	table_clear(&((struct loss_watcher *)stage)->cpus, NULL);
	free(((struct loss_watcher *)stage)->newest);
}

struct stage *loss_watcher_new(struct gaps *gaps, struct stage *next)
{
	static const struct stage_ops ops = { .samples = take_samples,
		                              .record = take_record,
		                              .release = release };
	struct loss_watcher *watcher = stage_new(&ops, sizeof(*watcher), next);

	watcher->gaps = gaps;
	watcher->last_cpu = NO_CPU;
	watcher->newest = alloc_zeroed(CPU_COUNT_MAX, sizeof(*watcher->newest));
	return &watcher->stage;
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE(((const struct gap *)b)->from, ((const struct gap *)a)->from);
}

bool gaps_touch(struct gaps *gaps, uint64_t start, uint64_t end)
{
	if (gaps->ahead_count && gaps->next_from < end) {
		if (!gaps->sorted)
			sort_array(gaps->ahead, gaps->ahead_count, sizeof(*gaps->ahead),
			           latest_first);
		gaps->sorted = true;
		for (; gaps->ahead_count; gaps->ahead_count--) {
			struct gap gap = gaps->ahead[gaps->ahead_count - 1];

			gaps->next_from = gap.from;
			if (gap.from >= end)
				break;
			gaps->doubtful_until = MAX(gaps->doubtful_until, gap.to);
		}
	}
	return start < gaps->doubtful_until;
}

void gaps_free(struct gaps *gaps)
{
	free(gaps->ahead);
}
