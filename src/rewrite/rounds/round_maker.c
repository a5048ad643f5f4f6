#include "rewrite/rounds/round_maker.h"

#include "base/memory.h"
#include "format/stat.h"
#include "machine/planner.h"
#include "query/field.h"
#include "rewrite/rounds/intervals.h"

#include <inttypes.h>

enum { COUNTERS_MAX = 1 << 20 };

struct counted_event {
	bool has_times;     /* its readings say how long it ran */
	bool read_in_group; /* so that its own periods would count twice */
	bool tracks_threads;
};

struct maker {
	struct stage stage;
	struct round_options options;
	struct intervals intervals;
	struct query_state state;
	struct column cpu;
	struct counted_event *events;
	struct cpu_list cpus;
	uint32_t *cpu_slots; /* plus one, by CPU */
	size_t slots;        /* counters per event */
	struct count *written;
	uint64_t written_at;

	/* The periods that no READ record has replaced yet: by counter, or by counter and thread.
	 */
	uint64_t *periods;
	struct table unread;

	struct buffer config;
	struct losses losses;
};

/* perf prints "not counted" for an interval without running time, and cannot print a decrease. */
static struct count next_total(struct count written, struct count total, bool has_times,
                               uint64_t span)
{
	if ((int64_t)(total.value - written.value) < 0)
		total.value = written.value;
	if (!has_times)
		return (struct count){ total.value, written.enabled + span,
			               written.running + span };
	if (total.enabled <= written.enabled)
		return (struct count){ total.value, written.enabled + 1, written.running + 1 };
	total.running = MAX(total.running, written.running);
	return total;
}

static int write_round(struct intervals *intervals, uint64_t elapsed)
{
	struct maker *maker =
		(struct maker *)((char *)intervals - offsetof(struct maker, intervals));
	struct stage *stage = &maker->stage;

	for (size_t counter = 0; counter < stage->in->event_count * maker->slots; counter++) {
		size_t event = counter / maker->slots;
		struct stat_value value = {
			.key.id = event_first_id(&stage->in->events[event]),
			.key.cpu = maker->cpus.count ? maker->cpus.cpus[counter % maker->slots]
			                             : NO_CPU,
			.count = next_total(maker->written[counter], intervals->totals[counter],
			                    maker->events[event].has_times,
			                    elapsed - maker->written_at),
		};

		maker->written[counter] = value.count;
		stat_build(&stage->made, &value);
	}
	maker->written_at = elapsed;
	stat_round_add(&stage->made, !maker->options.interval, elapsed, maker->config.data);
	return stage_send_made(stage);
}

static int list_cpus(struct maker *maker)
{
	const struct preamble *in = maker->stage.in;
	struct cpu_list *list = &maker->cpus;

	if (column_init(&maker->cpu, bytes_of_string("cpu")) ||
	    column_bind(&maker->cpu, &maker->state))
		return fail("--per-cpu: %s", error_message());
	*list = cpu_map_parse(in->facts.cpu_map);
	for (uint32_t cpu = 0, count = list->count ? 0 : MIN(preamble_cpu_count(in), CPU_COUNT_MAX);
	     cpu < count; cpu++)
		*APPEND(list->cpus, list->count) = cpu;
	if (!list->count)
		return fail("--per-cpu: the recording does not say which CPUs there were");
	maker->cpu_slots = alloc_zeroed(CPU_COUNT_MAX, sizeof(*maker->cpu_slots));
	for (size_t i = 0; i < list->count; i++)
		maker->cpu_slots[list->cpus[i]] = (uint32_t)i + 1;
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
	const struct preamble *in = stage->in;

	if (query_describe(&maker->state, in, NULL))
		return -1;
	if (before && before->event_count != in->event_count)
		return fail_for_late_event();
	if (before)
		return publish_with_names(stage);
	if (maker->options.interval && !preamble_samples(in, SAMPLE_TIME))
		return fail("-I needs the samples' times, which this recording lacks; `perf record "
		            "-T` adds them");
	if (maker->options.per_cpu && list_cpus(maker))
		return -1;
	maker->slots = MAX(maker->cpus.count, 1);
	if (in->event_count * maker->slots > COUNTERS_MAX)
		return fail("more than %d counters, which is the limit", COUNTERS_MAX);
	classify_events(maker);
	maker->written = alloc_zeroed(in->event_count * maker->slots, sizeof(*maker->written));
	maker->periods = alloc_zeroed(in->event_count * maker->slots, sizeof(*maker->periods));
	intervals_init(&maker->intervals, maker->options.interval, in->event_count * maker->slots);
	maker->intervals.sorted = has_ordered_readings(in);
	maker->intervals.complete = write_round;

	stat_config_build(&maker->config, maker->options.per_cpu, maker->options.interval);
	thread_map_build(&stage->made);
	cpu_map_build(&stage->made, &maker->cpus);
	buffer_add(&stage->made, buffer_bytes(&maker->config));
	return publish_with_names(stage) ? -1 : stage_send_made(stage);
}

static inline int find_counter(struct maker *maker, const struct event *event, size_t *counter)
{
	struct value cpu;

	*counter = event->index * maker->slots;
	if (!maker->cpu_slots)
		return 0;
	column_get(&maker->cpu, &maker->state, &cpu);
	if (!cpu.type || cpu.integer < 0 || cpu.integer >= CPU_COUNT_MAX ||
	    !maker->cpu_slots[cpu.integer])
		return fail("--per-cpu: a count of %s is from none of the recording's CPUs",
		            event->name);
	*counter += maker->cpu_slots[cpu.integer] - 1;
	return 0;
}

static uint64_t *unread_periods(struct maker *maker, size_t counter, uint32_t tid)
{
	const uint64_t key[] = { counter, tid };

	return table_obtain(&maker->unread, BYTES_OF(key), sizeof(uint64_t));
}

/* A READ record has a thread's exact count, which replaces the periods of its samples. */
static void replace_periods(struct maker *maker, const struct event *event, size_t counter,
                            struct count *increase)
{
	uint64_t *periods;

	if (!maker->events[event->index].tracks_threads) {
		increase->value -= maker->periods[counter];
		maker->periods[counter] = 0;
		return;
	}
	periods = unread_periods(maker, counter, body_tid(maker->state.record));
	increase->value -= *periods;
	table_remove(&maker->unread, periods);
}

static int count_readings(struct maker *maker)
{
	struct query_state *state = &maker->state;
	uint64_t time = record_time(state->preamble, state->record);

	for (size_t i = 0; i < state->counters.count; i++) {
		const struct increase *reading = &state->counters.increases[i];
		struct count increase = reading->delta;
		size_t counter;

		state->reading = reading;
		if (!reading->event)
			continue;
		if (find_counter(maker, reading->event, &counter))
			return -1;
		if (record_type(state->record) == RECORD_READ)
			replace_periods(maker, reading->event, counter, &increase);
		if (!reading->offsets.enabled || !reading->offsets.running)
			increase.enabled = increase.running = 0;
		maker->events[reading->event->index].has_times |= increase.enabled != 0;
		if (intervals_add(&maker->intervals, time, counter, increase))
			return -1;
	}
	return 0;
}

static inline int count_period(struct maker *maker, const struct event *event,
                               const uint8_t *sample)
{
	const struct counted_event *counted = &maker->events[event->index];
	uint64_t period = event_period(event, sample);
	size_t counter;

	if (counted->read_in_group)
		return 0;
	if (find_counter(maker, event, &counter))
		return -1;
	if (counted->tracks_threads)
		*unread_periods(maker, counter,
		                (uint32_t)(sample_word(&event->plan, sample, PART_TID, 0) >> 32)) +=
			period;
	else
		maker->periods[counter] += period;
	return intervals_add_value(&maker->intervals,
	                           sample_word(&event->plan, sample, PART_TIME, 0), counter,
	                           period);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct maker *maker = (struct maker *)stage;
	struct query_state *state = &maker->state;

	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(state, sample);
		if (state->reading ? count_readings(maker)
		                   : count_period(maker, state->event, sample))
			return -1;
	}
	return stage_samples(stage->next, samples);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct maker *maker = (struct maker *)stage;
	uint32_t type = record_type(record);

	if (is_stat_record(record))
		return fail("the recording has counter rounds, but no STAT_CONFIG before its first "
		            "samples");
	/* A reader keeps one pair of maps, and an event's own CPUs would override them. */
	if (type == RECORD_THREAD_MAP || type == RECORD_CPU_MAP || is_update(record, UPDATE_CPUS))
		return 0;
	losses_add(&maker->losses, record);
	query_take_record(&maker->state, record);
	intervals_see(&maker->intervals, record_time(stage->in, record));
	if (count_readings(maker) || stage_record(stage->next, record))
		return -1;
	return type == RECORD_FINISHED_ROUND ? intervals_mark(&maker->intervals) : 0;
}

static int finish(struct stage *stage)
{
	struct maker *maker = (struct maker *)stage;
	uint64_t lost = MAX(maker->losses.records, maker->losses.samples);

	if (intervals_finish(&maker->intervals))
		return -1;
	if (lost)
		note("%" PRIu64 " samples were lost while recording, so the counts are too low",
		     lost);
	if (maker->intervals.late)
		note("some samples came later than the round order allows, and count in a later "
		     "interval");
	return 0;
}

static void release(struct stage *stage)
{
	struct maker *maker = (struct maker *)stage;

	intervals_free(&maker->intervals);
	query_state_free(&maker->state);
	column_free(&maker->cpu);
	table_clear(&maker->unread, NULL);
	buffer_free(&maker->config);
	free(maker->events);
	free(maker->cpus.cpus);
	free(maker->cpu_slots);
	free(maker->written);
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

	maker->options = options;
	maker->state.needs = NEEDS_COUNTERS;
	return &maker->stage;
}
