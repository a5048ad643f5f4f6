#include "rewrite/waits/wait_maker.h"

#include "base/text.h"
#include "format/stat.h"
#include "profile/weights.h"
#include "rewrite/waits/spans.h"
#include "rewrite/waits/wait_sources.h"

#include <inttypes.h>

/* In sched_switch's prev_state. Preemption sets a bit above these, which varies by kernel. */
enum { STATE_ASLEEP = 0xff, STATE_DEAD = 0x30 };

struct wait_maker {
	struct spans spans;
	struct wait_options options;
	struct wait_sources sources;
	struct counters counters;
	struct table clocks; /* for clock_choice_counts() */
};

static void note_unsampled_mode(const struct wait_sources *sources, const struct preamble *preamble)
{
	uint64_t excluded = ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL;
	const char *name = NULL;

	FOR_EACH_EVENT(event, preamble) {
		if (sources->by_event[event->index].is_clock) {
			excluded &= event->attr.flags;
			name = event->name;
		}
	}
	if (name && excluded)
		note("%s does not sample %s, so wall-clock lacks the time spent running there",
		     name, excluded & ATTR_EXCLUDE_KERNEL ? "the kernel" : "user code");
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct wait_maker *maker = (struct wait_maker *)stage;
	bool wall = maker->options.wall;
	struct attr attr = spans_attr(wall ? TIMES_WALL_CLOCK : TIMES_WAITS);

	if (wait_sources_find(&maker->sources, stage->in, wall))
		return -1;
	FOR_EACH_EVENT(event, stage->in) {
		const struct wait_source *source = &maker->sources.by_event[event->index];

		if ((source->is_switch || source->is_clock) && spans_take_stacks_of(&attr, event))
			return -1;
	}
	maker->spans.outlasts_delays = maker->sources.switch_records_on_dummy;
	if (!before)
		note_unsampled_mode(&maker->sources, stage->in);
	return spans_describe(&maker->spans, before, wall ? "wall-clock" : "off-cpu", attr);
}

/* The idle task does not wait, and a thread that is all but gone has no id any more. */
static bool is_thread(uint32_t tid)
{
	return tid && tid != NO_PID;
}

static void leave(struct wait_maker *maker, struct span *span, const uint8_t *record,
                  enum wait_state state)
{
	spans_open(&maker->spans, span, record);
	if (!(maker->options.states & state))
		span_cancel(span);
}

/* For the time before a thread first runs, from its start or the recording's. */
static void open_unseen(struct wait_maker *maker, uint32_t pid, uint32_t tid, enum wait_state state)
{
	struct span *span = spans_get(&maker->spans, tid);

	span_cancel(span);
	if (maker->options.states & state) {
		span->start = maker->spans.now;
		span->unseen = true;
		span->capture = maker->spans.captures.current;
		span->ids = thread_ids(pid, tid);
		span->cpu = NO_CPU;
	}
}

static void open_new(struct wait_maker *maker, uint32_t pid, uint32_t tid)
{
	spans_get(&maker->spans, tid)->clocks = (struct clock_choice){ 0 };
	if (maker->options.wall)
		open_unseen(maker, pid, tid, WAIT_PREEMPTED);
	else
		span_cancel(spans_get(&maker->spans, tid));
}

/* One that was asleep when perf attached may be the hung thread that is looked for. */
static void open_attached(struct wait_maker *maker, const uint8_t *threads)
{
	for (size_t i = 0; threads && i < thread_map_count(threads); i++) {
		uint32_t tid = thread_map_tid(threads, i);

		if (is_thread(tid) && !spans_get(&maker->spans, tid)->start)
			open_unseen(maker, (uint32_t)spans_get(&maker->spans, tid)->ids, tid,
			            WAIT_BLOCKED);
	}
}

/* A merged recording has the list of threads of its first capture. */
static inline void see(struct wait_maker *maker, const uint8_t *record, uint64_t time)
{
	if (spans_see(&maker->spans, record, time))
		open_attached(maker, maker->spans.stage.in->facts.thread_map);
}

/* 0 if it is not there. Its low half is enough, and the state may be a long. */
static inline uint32_t field_of(const struct wait_maker *maker,
                                const struct tracepoint_field *field, struct bytes raw)
{
	if (field->size < 4 || field->offset + field->size > raw.size)
		return 0;
	if (maker->sources.fields.big_endian)
		return __builtin_bswap32(load32(raw.data + field->offset + field->size - 4));
	return load32(raw.data + field->offset);
}

/* Where two events sample one switch, the richer stack wins. */
static inline int keep_stack(struct spans *spans, struct span *span, const struct event *event,
                             const uint8_t *sample)
{
	if (span->stack.size && span->source != event->index &&
	    stack_rank(&spans->stage.in->events[span->source]) >= stack_rank(event))
		return 0;
	span->source = event->index;
	return spans_keep_stack(spans, span, sample);
}

static int take_sched_switch(struct wait_maker *maker, const struct event *event,
                             const uint8_t *sample)
{
	const struct wait_source *source = &maker->sources.by_event[event->index];
	struct bytes raw = raw_contents(sample_part(&event->plan, sample, PART_RAW));
	uint32_t leaving = field_of(maker, source->leaving, raw);
	uint32_t returning = field_of(maker, source->returning, raw);
	uint32_t state = field_of(maker, source->state, raw);
	struct spans *spans = &maker->spans;

	if (is_thread(leaving)) {
		struct span *span = spans_get(spans, leaving);

		if (spans_take_over(spans, span))
			return -1;
		/* Another event has just told of this switch. */
		if (span->source != event->index)
			span->start = 0;
		if (keep_stack(spans, span, event, sample))
			return -1;
		leave(maker, span, sample, state & STATE_ASLEEP ? WAIT_BLOCKED : WAIT_PREEMPTED);
		if (state & STATE_DEAD || !is_thread((uint32_t)(span->ids >> 32)))
			spans_forget(spans, span);
	}
	return is_thread(returning) ? spans_close(spans, spans_get(spans, returning)) : 0;
}

/*
 * A thread that takes a sample is not waiting, whatever went missing. But the kernel still runs
 * a moment on its behalf after it tells that the thread has left, and before it tells of the
 * return.
 */
static void note_running(struct wait_maker *maker, struct span *span, const uint8_t *sample)
{
	if (span->start && (span->unseen || record_cpumode(sample) == CPUMODE_USER)) {
		maker->spans.doubtful += !span->unseen;
		span_cancel(span);
	}
}

static int add_running_time(struct wait_maker *maker, struct span *span, const struct event *event,
                            const uint8_t *sample)
{
	const struct attr *attr = &event->attr;
	struct weight weight;

	FOR_EACH_WEIGHT(weight, &maker->counters, event, sample) {
		/* Such a sample's weight is its event's frequency. */
		if (!maker->counters.count && attr->flags & ATTR_FREQ && attr->period &&
		    !plan_has(&event->plan, PART_PERIOD))
			weight.count.value = NS_PER_SECOND / attr->period;
		if (!weight.is_sample || !maker->sources.by_event[weight.event->index].is_clock)
			continue;
		if ((maker->sources.clock_count > 1 || maker->spans.captures.count) &&
		    !clock_choice_counts(&span->clocks, &maker->clocks,
		                         maker->spans.captures.current, weight.event, sample,
		                         maker->spans.now, weight.count.value))
			continue;
		if (spans_add_copy(&maker->spans, sample, weight.count.value))
			return -1;
	}
	return 0;
}

static int take_sample(struct wait_maker *maker, const uint8_t *sample)
{
	const struct preamble *preamble = maker->spans.stage.in;
	const struct event *event = sample_event(preamble, sample);
	uint32_t tid = (uint32_t)(sample_word(&event->plan, sample, PART_TID, 0) >> 32);
	bool is_switch = maker->sources.by_event[event->index].is_switch;
	struct span *span;

	see(maker, sample, sample_time(preamble, sample));
	if (maker->options.wall)
		weigh_sample(&maker->counters, preamble, event, sample);
	if (is_switch && !maker->sources.switch_records)
		return take_sched_switch(maker, event, sample);
	if (!is_thread(tid))
		return 0;
	span = spans_get(&maker->spans, tid);
	if (spans_is_foreign(&maker->spans, span) &&
	    (is_switch || record_cpumode(sample) == CPUMODE_USER) &&
	    spans_end_foreign(&maker->spans, span))
		return -1;
	note_running(maker, span, sample);
	if (is_switch && keep_stack(&maker->spans, span, event, sample))
		return -1;
	return maker->options.wall ? add_running_time(maker, span, event, sample) : 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (take_sample((struct wait_maker *)stage, sample))
			return -1;
	return stage_samples(stage->next, samples) ? -1 : stage_send_made_samples(stage);
}

static int take_switch(struct wait_maker *maker, const uint8_t *record)
{
	uint32_t tid = (uint32_t)(record_word(maker->spans.stage.in, record, PART_TID, 0) >> 32);
	struct span *span = is_thread(tid) ? spans_get(&maker->spans, tid) : NULL;

	if (!span || !maker->sources.switch_records)
		return 0;
	if (!(record_misc(record) & MISC_SWITCH_OUT))
		return spans_close(&maker->spans, span);
	if (spans_take_over(&maker->spans, span))
		return -1;
	leave(maker, span, record,
	      record_misc(record) & MISC_SWITCH_PREEMPTED ? WAIT_PREEMPTED : WAIT_BLOCKED);
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct wait_maker *maker = (struct wait_maker *)stage;
	uint64_t time = record_time(stage->in, record);
	uint32_t type = record_type(record);

	see(maker, record, time);
	if (maker->options.wall)
		counters_update(&maker->counters, stage->in, record);
	if ((type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE) && take_switch(maker, record))
		return -1;
	if (type == RECORD_FORK && is_real_time(time))
		open_new(maker, task_parse(record).pid, task_parse(record).tid);
	/* Only by their names do we learn the pids of the threads that are there at the start. */
	if (type == RECORD_COMM && !(record_misc(record) & MISC_COMM_EXEC))
		spans_get(&maker->spans, body_tid(record))->ids =
			thread_ids(body_pid(record), body_tid(record));
	return spans_pass_record(&maker->spans, record);
}

/* A thread that never switched has slept or run throughout. Only a clock's samples tell which. */
static void leave_out_unseen(struct spans *spans)
{
	size_t count = 0;

	FOR_EACH_EVENT(event, spans->stage.in)
		if (event_counts_cpu_time(event))
			return;
	TABLE_FOR_EACH(struct span, span, &spans->threads) {
		if (span->unseen) {
			count++;
			span_cancel(span);
		}
	}
	if (count)
		note("left out %zu of the threads, which either slept or ran all the time; add `-e "
		     "cpu-clock` to perf record to tell which",
		     count);
}

static int finish(struct stage *stage)
{
	struct spans *spans = (struct spans *)stage;

	leave_out_unseen(spans);
	if (spans_finish(stage))
		return -1;
	if (spans->stackless)
		note("%" PRIu64 " of %" PRIu64 " waits have no stack; `perf record -e "
		     "context-switches/period=1/ -g` takes one for each, given the right to sample "
		     "the kernel; run perf-filter after this tool, not before",
		     spans->stackless, spans->count);
	return 0;
}

static void release(struct stage *stage)
{
	struct wait_maker *maker = (struct wait_maker *)stage;

	wait_sources_free(&maker->sources);
	table_clear(&maker->clocks, NULL);
	counters_free(&maker->counters);
	spans_release(stage);
}

struct stage *wait_maker_new(const struct preamble *preamble, struct wait_options options,
                             struct gaps *gaps, const struct silence *silence, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = spans_needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct wait_maker *maker = stage_new(&ops, sizeof(*maker), next);

	spans_init(&maker->spans, preamble, "waits", gaps, silence);
	maker->options = options;
	return &maker->spans.stage;
}
