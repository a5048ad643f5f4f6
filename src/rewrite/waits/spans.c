#include "rewrite/waits/spans.h"

#include "base/memory.h"
#include "rewrite/waits/event_adder.h"
#include "rewrite/waits/wait_sources.h"
#include "stream/translate.h"

#include <inttypes.h>

/* Two captures that run at once tell of the same switch or call within this time. */
enum { ECHO_NS = 100000 };

void spans_init(struct spans *spans, const struct preamble *preamble, const char *noun,
                struct gaps *gaps, const struct silence *silence)
{
	spans->noun = noun;
	spans->gaps = gaps;
	spans->silence = silence;
	capture_times_init(&spans->captures, preamble);
	pauses_init(&spans->pauses, preamble);
}

struct attr spans_attr(enum timed_event kind)
{
	return (struct attr){ .type = PMU_SOFTWARE, .config = SOFTWARE_CPU_CLOCK, .config1 = kind };
}

int spans_take_stacks_of(struct attr *attr, const struct event *source)
{
	attr->sample_type |= source->attr.sample_type & (STACK_PARTS | SAMPLE_CPU | SAMPLE_CGROUP);
	if (!plan_has(&source->plan, PART_REGS_USER))
		return 0;
	if (attr->sample_regs_user && attr->sample_regs_user != source->attr.sample_regs_user)
		return fail("%s saves other registers than the events beside it, so their stacks "
		            "cannot share an event",
		            source->name);
	attr->sample_regs_user = source->attr.sample_regs_user;
	attr->sample_stack_user = MAX(attr->sample_stack_user, source->attr.sample_stack_user);
	return 0;
}

int spans_describe(struct spans *spans, const struct preamble *before, const char *name,
                   struct attr attr)
{
	const struct preamble *in = spans->stage.in;
	struct preamble *out;

	if (before && before->event_count != in->event_count)
		return fail_for_late_event();
	if (!(in->events->attr.flags & ATTR_SAMPLE_ID_ALL))
		return fail("the records have no times, so nothing can be timed");
	out = preamble_copy(in);
	preamble_forget_time_range(out);
	if (event_add(out, name, attr))
		return stage_publish(&spans->stage, out);
	preamble_free(out);
	return -1;
}

bool spans_see_capture(struct spans *spans, const uint8_t *record, uint64_t time)
{
	if (spans->captures.count)
		capture_times_see(&spans->captures, spans->stage.in, record, time);
	if (spans->first || spans->captures.current)
		return false;
	spans->first = time;
	spans->sole_capture_began = !spans->captures.count;
	return true;
}

struct span *spans_look_up(struct spans *spans, uint32_t key)
{
	struct span *span = table_obtain(&spans->threads, BYTES_OF(key), sizeof(*span));

	span->key = key;
	return spans->recent[key % RECENT_SPANS] = span;
}

void spans_forget(struct spans *spans, struct span *span)
{
	spans->recent[span->key % RECENT_SPANS] = NULL;
	buffer_free(&span->stack);
	table_remove(&spans->threads, span);
}

void spans_open(struct spans *spans, struct span *span, const uint8_t *record)
{
	/* If it is open already, its end went missing. */
	spans->doubtful += span->start && !span->unseen;
	span->unseen = false;
	span->capture = spans->captures.current;
	span->start = span->exited ? 0 : spans->now;
	span->ids = record_word(spans->stage.in, record, PART_TID, UINT64_MAX);
	span->cpu = record_word(spans->stage.in, record, PART_CPU, NO_CPU);
}

static const struct event *new_event(const struct spans *spans)
{
	return &spans->stage.out->events[spans->stage.out->event_count - 1];
}

static int convert_by_parts(const struct event *from, const struct event *to, const uint8_t *sample,
                            struct buffer *out)
{
	struct sample_parts parts;
	uint64_t chain[3];

	sample_split(&from->plan, sample, &parts);
	sample_parts_complete(from, to, &parts, chain);
	parts.rest = bytes_at(NULL, 0);
	return sample_join(&to->plan, &parts, out);
}

/* Appends the sample in the new event's layout, in which stamp() fills in the leading words. */
static int convert(const struct spans *spans, const uint8_t *sample, struct buffer *out)
{
	const struct event *event = sample_event(spans->stage.in, sample);
	const struct sample_plan *from = &event->plan;
	const struct sample_plan *to = &new_event(spans)->plan;
	struct bytes rest = bytes_from(record_bytes(sample), from->fixed_size);
	size_t size = 0;
	uint8_t *made;

	/* Usually both have the same stack right after their leading words. */
	for (size_t i = 0; i + to->fixed_count < to->count; i++) {
		enum sample_part part = to->parts[to->fixed_count + i];

		if (from->fixed_count + i >= from->count ||
		    from->parts[from->fixed_count + i] != part)
			return convert_by_parts(event, new_event(spans), sample, out);
		size += sample_part_size(from, part, bytes_from(rest, size));
	}
	if (to->fixed_size + size > RECORD_ALIGNED_MAX || size % 8)
		return convert_by_parts(event, new_event(spans), sample, out);
	made = buffer_extend(out, to->fixed_size + size);
	if (!memcmp(from->offset, to->offset, sizeof(to->offset))) {
		memcpy(made, sample, to->fixed_size + size);
	} else {
		memcpy(made, sample, RECORD_HEADER_SIZE);
		for (size_t i = 0; i < to->fixed_count; i++)
			store(made + to->offset[to->parts[i]], 8,
			      sample_word(from, sample, to->parts[i], 0));
		memcpy(made + to->fixed_size, rest.data, size);
	}
	store(made + 6, 2, to->fixed_size + size);
	return 0;
}

static inline void stamp(const struct sample_plan *plan, uint8_t *sample, enum sample_part part,
                         uint64_t word)
{
	if (plan->offset[part])
		store(sample + plan->offset[part], 8, word);
}

static void stamp_as_new(const struct event *event, uint8_t *sample, uint64_t period)
{
	stamp(&event->plan, sample, PART_PERIOD, period);
	stamp(&event->plan, sample, PART_IDENTIFIER, event_first_id(event));
	stamp(&event->plan, sample, PART_ID, event_first_id(event));
	stamp(&event->plan, sample, PART_STREAM_ID, event_first_id(event));
}

int spans_keep_stack(const struct spans *spans, struct span *span, const uint8_t *sample)
{
	span->stack.size = 0;
	return convert(spans, sample, &span->stack);
}

int spans_add_copy(struct spans *spans, const uint8_t *sample, uint64_t period)
{
	struct buffer *made = &spans->stage.made;
	size_t start = made->size;

	if (convert(spans, sample, made))
		return -1;
	stamp_as_new(new_event(spans), made->data + start, period);
	return 0;
}

static inline __attribute__((always_inline)) int add_span(struct spans *spans,
                                                          const struct span *span, uint64_t length)
{
	static const struct sample_parts no_stack = { .misc = CPUMODE_USER };
	const struct event *event = new_event(spans);
	struct buffer *made = &spans->stage.made;
	size_t start = made->size;

	spans->count++;
	spans->stackless += !span->stack.size && !span->unseen;
	buffer_add(made, buffer_bytes(&span->stack));
	if (!span->stack.size && sample_join(&event->plan, &no_stack, made))
		return -1;
	stamp(&event->plan, made->data + start, PART_TID, span->ids);
	stamp(&event->plan, made->data + start, PART_CPU, span->cpu);
	stamp(&event->plan, made->data + start, PART_TIME, spans->now);
	stamp_as_new(event, made->data + start, length);
	return 0;
}

static bool may_hide_pause(const struct spans *spans, const struct span *span, uint64_t end,
                           bool ended)
{
	return !spans->outlasts_delays && !span->capture &&
	       pauses_within(&spans->pauses, span->start - spans->first, end - spans->first, ended);
}

/* `ended` is false if the span is only cut off at `end`. */
static inline int close_at(struct spans *spans, struct span *span, uint64_t end, bool ended)
{
	int status = 0;

	if (span->start && gaps_touch(spans->gaps, span->start, spans->now))
		spans->doubtful++;
	else if (spans->pauses.count && span->start && may_hide_pause(spans, span, end, ended))
		spans->paused++;
	else if (span->start && span->start < end)
		status = add_span(spans, span, end - span->start);
	span_cancel(span);
	return status;
}

/* If both captures are running, the span's own is about to tell of this end too. */
int spans_close(struct spans *spans, struct span *span)
{
	return spans_is_foreign(spans, span) ? 0 : close_at(spans, span, spans->now, true);
}

int spans_end_foreign(struct spans *spans, struct span *span)
{
	uint64_t end = spans->captures.all[span->capture].last;

	if (spans->now - span->start >= ECHO_NS)
		return close_at(spans, span, end, false);
	/* It begins anew, and keeps its stack. */
	span->start = 0;
	return 0;
}

/* A thread's last records come just after its EXIT, so it is forgotten some exits later. */
static void exit_thread(struct spans *spans, uint32_t tid)
{
	struct span *span = spans_get(spans, tid);

	span_cancel(span);
	span->exited = true;
	tid = exits_add(&spans->exits, tid);
	span = table_find(&spans->threads, BYTES_OF(tid));
	if (span && span->exited)
		spans_forget(spans, span);
}

/*
 * A thread that calls exec outlives the others of its process, and takes the leader's tid. No
 * record tells that its old tid is gone. Moves its span to the leader's.
 */
static void succeed_leader(struct spans *spans, struct span *leader)
{
	uint32_t *gone = NULL;
	size_t count = 0;

	leader->exited = false;
	TABLE_FOR_EACH(struct span, span, &spans->threads) {
		if (span == leader || span->exited || (uint32_t)span->ids != leader->key)
			continue;
		if (span->start > leader->start) {
			struct span heir = *span;

			span->stack = leader->stack;
			heir.key = leader->key;
			*leader = heir;
		}
		*APPEND(gone, count) = span->key;
	}
	/* Only now, since an exit removes an older one from the table. */
	for (size_t i = 0; i < count; i++)
		exit_thread(spans, gone[i]);
	free(gone);
}

/* The stack of a span is of the old program, so it must reach perf before the new one's maps. */
static int exec_thread(struct spans *spans, const uint8_t *record)
{
	struct span *span = spans_get(spans, body_tid(record));
	bool goes_on;
	int status;

	if (span->exited || !span->ids)
		succeed_leader(spans, span);
	if (spans_take_over(spans, span))
		return -1;
	if (!spans->includes_running)
		span_cancel(span);
	goes_on = span->start;
	status = close_at(spans, span, spans->now, false);
	span->ids = thread_ids(body_pid(record), body_tid(record));
	span->start = goes_on ? spans->now : 0;
	span->unseen = goes_on;
	return status;
}

static void fork_thread(struct spans *spans, struct task task)
{
	struct span *span = spans_get(spans, task.tid);

	span->exited = false;
	span->ids = thread_ids(task.pid, task.tid);
}

int spans_pass_record(struct spans *spans, const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (type == RECORD_EXIT && spans_take_over(spans, spans_get(spans, task_parse(record).tid)))
		return -1;
	if (type == RECORD_EXIT)
		exit_thread(spans, task_parse(record).tid);
	else if (type == RECORD_FORK)
		fork_thread(spans, task_parse(record));
	else if (type == RECORD_COMM && record_misc(record) & MISC_COMM_EXEC &&
	         exec_thread(spans, record))
		return -1;
	return stage_send_made_samples(&spans->stage) ? -1
	                                              : stage_record(spans->stage.next, record);
}

int spans_finish(struct stage *stage)
{
	struct spans *spans = (struct spans *)stage;
	uint64_t lost = losses_total(&spans->gaps->losses);
	bool unmeasured = false;

	spans->now = silence_end_of_recording(spans->silence, stage->in, spans->now);
	TABLE_FOR_EACH(struct span, span, &spans->threads) {
		uint64_t end = spans->captures.count ? spans->captures.all[span->capture].last
		                                     : spans->now;

		unmeasured |= span->start && span->start == end && !span->unseen;
		if (gaps_end_open(spans->gaps))
			spans->doubtful += span->start != 0;
		else if (close_at(spans, span, end, false) || stage_send_made_samples(stage))
			return -1;
	}
	if (spans->paused)
		note("left out %" PRIu64
		     " %s that may span a pause between the ranges of `perf record -D`",
		     spans->paused, spans->noun);
	if (spans->pauses.on_command && spans->count)
		note("the recording does not show whether `perf record --control` paused it; %s "
		     "that span a pause are too long",
		     spans->noun);
	if (lost)
		note("left out %" PRIu64 " %s whose end is not certain; %" PRIu64
		     " records were lost while recording, which `perf record -m` helps against",
		     spans->doubtful, spans->noun, lost);
	else if (spans->doubtful)
		note("left out %" PRIu64
		     " %s whose end is not in the recording, as after a filter or a pause",
		     spans->doubtful, spans->noun);
	else if (unmeasured)
		note("the recording ends as one of the %s begins, so its length is not known",
		     spans->noun);
	else if (!spans->now)
		note("no thread ran during the recording, so it has no times to measure %s by",
		     spans->noun);
	else if (!spans->count && !spans->paused)
		note("there are no %s", spans->noun);
	return 0;
}

static void release_span(void *span)
{
	buffer_free(&((struct span *)span)->stack);
}

void spans_release(struct stage *stage)
{
	table_clear(&((struct spans *)stage)->threads, release_span);
	capture_times_free(&((struct spans *)stage)->captures);
	pauses_free(&((struct spans *)stage)->pauses);
}

unsigned spans_needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return NEEDS_FULL_ORDER | NEEDS_FRAMES | NEEDS_COUNTERS;
}
