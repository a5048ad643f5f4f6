#include "rewrite/rounds/round_maker.h"

#include "base/memory.h"
#include "machine/planner.h"
#include "profile/weights.h"
#include "rewrite/rounds/intervals.h"
#include "rewrite/rounds/round_writer.h"
#include "rewrite/rounds/run_times.h"
#include "rewrite/rounds/thread_census.h"

struct counted_event {
	bool read_in_group;  /* so that its own periods would count twice */
	bool tracks_threads; /* each thread has a READ record when it exits */
};

struct maker {
	struct stage stage;
	struct counted_event *events;
	struct counters counters;
	struct run_times run_times;
	struct table targets; /* by id: the CPU and thread that it counts, from ID_INDEX */
	uint32_t *cpu_rows;   /* plus one, by CPU */
	struct intervals intervals;
	struct round_writer writer;

	/* Periods that a READ record may yet replace: by counter, or by counter and thread. */
	uint64_t *periods;
	struct table unread;

	uint64_t samples;
	struct losses losses;
};

static int write_round(struct intervals *intervals, uint64_t elapsed)
{
	struct maker *maker =
		(struct maker *)((char *)intervals - offsetof(struct maker, intervals));

	round_writer_add(&maker->writer, maker->stage.in, intervals->totals, elapsed,
	                 &maker->stage.made);
	return stage_send_made(&maker->stage);
}

static int list_cpus(struct maker *maker)
{
	const struct preamble *in = maker->stage.in;
	struct cpu_list *list = &maker->writer.cpus;

	*list = cpu_map_parse(in->facts.cpu_map);
	for (uint32_t cpu = 0, count = list->count ? 0 : MIN(preamble_cpu_count(in), CPU_COUNT_MAX);
	     cpu < count; cpu++)
		*APPEND(list->cpus, list->count) = cpu;
	if (!list->count)
		return fail("--per-cpu: the recording does not say which CPUs there were");
	maker->cpu_rows = alloc_zeroed(CPU_COUNT_MAX, sizeof(*maker->cpu_rows));
	for (size_t i = 0; i < list->count; i++)
		maker->cpu_rows[list->cpus[i]] = (uint32_t)i + 1;
	return 0;
}

static int check_fields(const struct round_options *options, const struct preamble *in)
{
	if (options->interval && !preamble_samples(in, SAMPLE_TIME))
		return fail("-I needs the samples' times, which this recording lacks; `perf record "
		            "-T` adds them");
	if (options->per_cpu && !preamble_samples(in, SAMPLE_CPU))
		return fail("--per-cpu needs the samples' CPUs, which this recording lacks; `perf "
		            "record --sample-cpu` adds them");
	if (options->per_thread && !preamble_samples(in, SAMPLE_TID))
		return fail("--per-thread needs the samples' threads, which this recording lacks");
	return 0;
}

static void classify_events(struct maker *maker)
{
	const struct preamble *in = maker->stage.in;

	maker->events = alloc_zeroed(in->event_count, sizeof(*maker->events));
	FOR_EACH_EVENT(event, in) {
		bool reads_group =
			plan_has(&event->plan, PART_READ) && event->attr.read_format & READ_GROUP;

		maker->events[event->index].tracks_threads = event->attr.flags & ATTR_INHERIT_STAT;
		for (size_t member = 1; reads_group && member < event->group_size; member++)
			maker->events[event->index + member].read_in_group = true;
	}
}

/* In a pipe, `perf stat report` learns names from updates alone. */
static int publish_with_names(struct stage *stage)
{
	struct preamble *out = preamble_copy(stage->in);

	FOR_EACH_EVENT(event, out) {
		bool underivable = event->name_source == NAME_FROM_DESCRIPTOR ||
		                   event->attr.type == PMU_TRACEPOINT;

		event->announce_name |= underivable && event->name_source != NAME_FROM_UPDATE;
	}
	return stage_publish(stage, out);
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return NEEDS_COUNTERS;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct maker *maker = (struct maker *)stage;
	const struct round_options *options = &maker->writer.options;
	const struct preamble *in = stage->in;
	size_t counters;

	if (before)
		return before->event_count != in->event_count ? fail_for_late_event()
		                                              : publish_with_names(stage);
	if (check_fields(options, in) || (options->per_cpu && list_cpus(maker)) ||
	    round_writer_start(&maker->writer, in, &stage->made))
		return -1;
	classify_events(maker);
	run_times_describe(&maker->run_times, in);
	counters = in->event_count * maker->writer.rows;
	maker->periods = alloc_zeroed(counters, sizeof(*maker->periods));
	intervals_init(&maker->intervals, options->interval, counters);
	maker->intervals.sorted = has_ordered_readings(in);
	maker->intervals.complete = write_round;
	return publish_with_names(stage) ? -1 : stage_send_made(stage);
}

static inline int find_counter(struct maker *maker, const struct event *event, uint32_t cpu,
                               uint32_t tid, size_t *counter)
{
	const struct round_writer *writer = &maker->writer;
	size_t row = 0;

	if (maker->cpu_rows && (cpu >= CPU_COUNT_MAX || !maker->cpu_rows[cpu]))
		return fail("--per-cpu: a count of %s is from none of the recording's CPUs",
		            event->name);
	if (maker->cpu_rows)
		row = maker->cpu_rows[cpu] - 1;
	else if (writer->options.per_thread)
		row = thread_list_find(&writer->options.threads, tid);
	if (row >= writer->rows)
		return fail("--per-thread: the recording changed while it was read");
	*counter = round_counter(writer, event, row);
	return 0;
}

static uint64_t *unread_periods(struct maker *maker, size_t counter, uint32_t tid)
{
	const uint64_t key[] = { counter, tid };

	return table_obtain(&maker->unread, BYTES_OF(key), sizeof(uint64_t));
}

/* A READ record has a thread's exact count, which replaces the periods of its samples. */
static void replace_periods(struct maker *maker, const struct event *event, size_t counter,
                            uint32_t tid, struct count *increase)
{
	uint64_t *periods;

	if (!maker->events[event->index].tracks_threads) {
		increase->value -= maker->periods[counter];
		maker->periods[counter] = 0;
		return;
	}
	periods = unread_periods(maker, counter, tid);
	increase->value -= *periods;
	table_remove(&maker->unread, periods);
}

/* A record that holds readings. */
struct reading_place {
	bool is_read; /* a READ record, not a sample */
	uint64_t time;
	uint32_t cpu;
	uint32_t tid;
};

static int count_reading(struct maker *maker, const struct increase *reading,
                         struct reading_place place)
{
	struct count increase = weight_of_reading(reading).count;
	struct written_event *written = &maker->writer.events[reading->event->index];
	bool has_times = reading->offsets.enabled && reading->offsets.running;
	const struct id_index_entry *target = NULL;
	size_t counter;

	if (has_times || maker->cpu_rows)
		target = table_find(&maker->targets, BYTES_OF(reading->id));
	/* A READ record has the CPU on which the thread exited, not the one on which it counted. */
	if (target && (uint32_t)target->cpu != NO_CPU)
		place.cpu = (uint32_t)target->cpu;
	if (find_counter(maker, reading->event, place.cpu, place.tid, &counter))
		return -1;
	if (place.is_read)
		replace_periods(maker, reading->event, counter, place.tid, &increase);
	if (!has_times) {
		increase.enabled = increase.running = 0;
	} else if (place.is_read || (target ? (uint32_t)target->tid != NO_PID
	                                    : counts_threads(maker->stage.in->facts.thread_map))) {
		increase.enabled = run_times_enabled(&maker->run_times, reading, place.tid);
		written->follows_threads = true;
	}
	written->has_times |= increase.enabled != 0;
	return intervals_add(&maker->intervals, place.time, counter, increase);
}

static int count_readings(struct maker *maker, const uint8_t *record)
{
	const struct preamble *in = maker->stage.in;
	bool is_read = record_type(record) == RECORD_READ;
	struct reading_place place = {
		.is_read = is_read,
		.time = record_time(in, record),
		.cpu = (uint32_t)record_word(in, record, PART_CPU, NO_CPU),
		.tid = is_read ? body_tid(record)
		               : (uint32_t)(record_word(in, record, PART_TID, UINT64_MAX) >> 32),
	};

	for (size_t i = 0; i < maker->counters.count; i++)
		if (maker->counters.increases[i].event &&
		    count_reading(maker, &maker->counters.increases[i], place))
			return -1;
	return 0;
}

static inline int count_period(struct maker *maker, const struct event *event,
                               const uint8_t *sample)
{
	const struct counted_event *counted = &maker->events[event->index];
	uint64_t period = weight_of_period(event, sample).count.value;
	uint32_t cpu = (uint32_t)sample_word(&event->plan, sample, PART_CPU, NO_CPU);
	uint32_t tid = (uint32_t)(sample_word(&event->plan, sample, PART_TID, UINT64_MAX) >> 32);
	size_t counter;

	if (counted->read_in_group)
		return 0;
	if (find_counter(maker, event, cpu, tid, &counter))
		return -1;
	if (counted->tracks_threads)
		*unread_periods(maker, counter, tid) += period;
	else
		maker->periods[counter] += period;
	return intervals_add_value(&maker->intervals,
	                           sample_word(&event->plan, sample, PART_TIME, 0), counter,
	                           period);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct maker *maker = (struct maker *)stage;

	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(stage->in, sample);

		maker->samples++;
		weigh_sample(&maker->counters, stage->in, event, sample);
		if (maker->counters.count ? count_readings(maker, sample)
		                          : count_period(maker, event, sample))
			return -1;
	}
	return stage_samples(stage->next, samples);
}

static void note_targets(struct maker *maker, const uint8_t *id_index)
{
	for (size_t i = 0; i < id_index_count(id_index); i++) {
		struct id_index_entry entry = id_index_entry(id_index, i);

		*(struct id_index_entry *)table_obtain(&maker->targets, BYTES_OF(entry.id),
		                                       sizeof(entry)) = entry;
	}
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct maker *maker = (struct maker *)stage;
	uint32_t type = record_type(record);

	if (is_stat_record(record))
		return fail("the recording has counter rounds, but no STAT_CONFIG before its first "
		            "samples");
	/* perf keeps one pair of maps, and an event's own CPUs would override them. */
	if (type == RECORD_THREAD_MAP || type == RECORD_CPU_MAP || is_update(record, UPDATE_CPUS))
		return 0;
	losses_add(&maker->losses, record);
	if (type == RECORD_ID_INDEX)
		note_targets(maker, record);
	run_times_update(&maker->run_times, record);
	intervals_see(&maker->intervals, record_time(stage->in, record));
	if ((counters_update(&maker->counters, stage->in, record) &&
	     count_readings(maker, record)) ||
	    stage_record(stage->next, record))
		return -1;
	return type == RECORD_FINISHED_ROUND ? intervals_mark(&maker->intervals) : 0;
}

static int finish(struct stage *stage)
{
	struct maker *maker = (struct maker *)stage;

	if (intervals_finish(&maker->intervals))
		return -1;
	note_losses(&maker->losses, maker->samples);
	if (maker->intervals.late)
		note("some samples came later than the recording promised, and count in a later "
		     "interval");
	return 0;
}

static void release(struct stage *stage)
{
	struct maker *maker = (struct maker *)stage;

	intervals_free(&maker->intervals);
	round_writer_free(&maker->writer);
	run_times_free(&maker->run_times);
	counters_free(&maker->counters);
	table_clear(&maker->targets, NULL);
	table_clear(&maker->unread, NULL);
	free(maker->events);
	free(maker->cpu_rows);
	free(maker->periods);
}

struct stage *round_maker_new(struct round_options options, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct maker *maker = stage_new(&ops, sizeof(*maker), next);

	maker->writer.options = options;
	return &maker->stage;
}
