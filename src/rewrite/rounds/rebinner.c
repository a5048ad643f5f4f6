/* Counts are running totals, so a longer interval is made by leaving rounds out. */
#include "rewrite/rounds/rebinner.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "machine/counters.h"

#include <inttypes.h>

struct rebinner {
	struct stage stage;
	struct round_options options;
	struct buffer config;
	uint64_t old_interval;
	struct counters counters;
	uint64_t time; /* of the last round that came */
	uint64_t next_end;
	bool unwritten; /* that round was left out */
};

static int describe(struct stage *stage, const struct preamble *before)
{
	struct rebinner *rebinner = (struct rebinner *)stage;
	const uint8_t *config = stage->in->facts.stat_config;
	uint64_t interval = rebinner->options.interval;
	struct cpu_list cpus;

	if (before)
		return stage_describe(stage->next, stage->in);
	rebinner->old_interval = stat_config_interval(config);
	rebinner->next_end = interval;
	if (interval && !rebinner->old_interval)
		return fail("the recording has only totals, which cannot be split; `perf stat "
		            "record -I` keeps intervals");
	/* Below a millisecond the recorded interval is rounded up. */
	if (interval && interval < rebinner->old_interval &&
	    rebinner->old_interval > NS_PER_MILLISECOND)
		return fail("-I is shorter than the recording's own interval of %" PRIu64
		            " ms, which cannot be split",
		            rebinner->old_interval / NS_PER_MILLISECOND);
	cpus = cpu_map_parse(stage->in->facts.cpu_map);
	free(cpus.cpus);
	if (rebinner->options.per_cpu && !cpus.count)
		return fail("--per-cpu: the recording's counters are not per CPU");
	if (rebinner->options.per_thread && !counts_threads(stage->in->facts.thread_map))
		return fail("--per-thread: the recording's counters are not per thread");
	buffer_set(&rebinner->config, record_bytes(config));
	stat_config_set_interval(rebinner->config.data, interval);
	if (rebinner->options.per_cpu)
		stat_config_set_per_cpu(rebinner->config.data);
	if (rebinner->options.per_thread)
		stat_config_set_per_thread(&rebinner->config,
		                           preamble_text(stage->in, FEATURE_VERSION));
	return stage_describe(stage->next, stage->in);
}

static int write_round(struct rebinner *rebinner)
{
	struct stage *stage = &rebinner->stage;

	TABLE_FOR_EACH(struct stat_counter, stat, &rebinner->counters.stats)
		stat_build(&stage->made, &(struct stat_value){ stat->key, stat->counter.last });
	stat_round_add(&stage->made, !rebinner->options.interval, rebinner->time,
	               rebinner->config.data);
	rebinner->unwritten = false;
	return stage_send_made(stage);
}

/* perf's rounds come a little late or early, so the nearest to each end stands for it. */
static int take_round(struct rebinner *rebinner, uint64_t time)
{
	uint64_t interval = rebinner->options.interval;
	uint64_t step = time - MIN(time, rebinner->time);
	uint64_t reach = time + MIN(step, rebinner->old_interval) / 2;

	rebinner->time = time;
	rebinner->unwritten = true;
	if (!interval || reach < rebinner->next_end)
		return 0;
	rebinner->next_end = (reach / interval + 1) * interval;
	return write_round(rebinner);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct rebinner *rebinner = (struct rebinner *)stage;

	switch (record_type(record)) {
	case RECORD_STAT_CONFIG:
		return rebinner->counters.stats.entries
		               ? 0
		               : stage_record(stage->next, rebinner->config.data);
	case RECORD_STAT:
		counters_update(&rebinner->counters, stage->in, record);
		return 0;
	case RECORD_STAT_ROUND:
		counters_update(&rebinner->counters, stage->in, record);
		return take_round(rebinner, stat_round_time(record));
	default:
		return stage_record(stage->next, record);
	}
}

/* The longest that a counter was enabled in it, and at most an interval. */
static uint64_t open_round_length(const struct rebinner *rebinner)
{
	uint64_t length = 0;

	for (size_t i = 0; i < rebinner->counters.round_size; i++)
		length = MAX(length, rebinner->counters.round[i]->gain.enabled);
	return rebinner->old_interval ? MIN(length, rebinner->old_interval) : length;
}

static int finish(struct stage *stage)
{
	struct rebinner *rebinner = (struct rebinner *)stage;
	bool only_zeros = !rebinner->time && !rebinner->counters.round_closed &&
	                  rebinner->counters.round_size;

	if (!counters_round_is_open(&rebinner->counters) && !only_zeros)
		return rebinner->unwritten ? write_round(rebinner) : 0;
	note("the last round was missing, so its time is an estimate");
	rebinner->time += open_round_length(rebinner);
	return write_round(rebinner);
}

static void release(struct stage *stage)
{
	struct rebinner *rebinner = (struct rebinner *)stage;

	buffer_free(&rebinner->config);
	counters_free(&rebinner->counters);
}

struct stage *rebinner_new(struct round_options options, struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe, .record = take_record, .finish = finish, .release = release
	};
	struct rebinner *rebinner = stage_new(&ops, sizeof(*rebinner), next);

	rebinner->options = options;
	return &rebinner->stage;
}
