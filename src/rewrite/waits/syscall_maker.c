#include "rewrite/waits/syscall_maker.h"

#include "base/memory.h"
#include "format/tracing_data.h"
#include "rewrite/waits/spans.h"
#include "rewrite/waits/wait_sources.h"

/* An event's part in timing calls. `call` is empty for raw_syscalls, and like "_read" otherwise. */
struct role {
	enum { IGNORED, ENTERS, EXITS } kind;
	struct bytes call;
	uint32_t entry; /* for an exit: the event that it pairs with */
};

struct syscall_maker {
	struct spans spans;
	struct role *roles; /* by event */
};

static struct role role_of(const struct tracing *tracing, const struct event *event)
{
	const struct tracepoint *tracepoint = event->attr.type == PMU_TRACEPOINT
	                                              ? tracing_find(tracing, event->attr.config)
	                                              : NULL;
	const struct bytes enter = bytes_of_string("sys_enter");
	const struct bytes exit = bytes_of_string("sys_exit");

	if (tracepoint && bytes_start_with(tracepoint->name, enter))
		return (struct role){ .kind = ENTERS,
			              .call = bytes_from(tracepoint->name, enter.size) };
	if (tracepoint && bytes_start_with(tracepoint->name, exit))
		return (struct role){ .kind = EXITS,
			              .call = bytes_from(tracepoint->name, exit.size) };
	return (struct role){ .kind = IGNORED };
}

/* Keeps the roles that make a pair; only the pair for all calls, if there is one. */
static void pair_up(struct role *roles, size_t count)
{
	struct pair {
		struct role *enters;
		struct role *exits;
	} * for_all;
	struct table pairs = { 0 };

	for (struct role *role = roles; role < roles + count; role++) {
		struct pair *pair = table_obtain(&pairs, role->call, sizeof(*pair));

		if (role->kind != IGNORED)
			*(role->kind == ENTERS ? &pair->enters : &pair->exits) = role;
		role->kind = IGNORED;
	}
	for_all = table_obtain(&pairs, bytes_of_string(""), sizeof(*for_all));
	TABLE_FOR_EACH(struct pair, pair, &pairs) {
		if (pair->enters && pair->exits &&
		    (pair == for_all || !for_all->enters || !for_all->exits)) {
			pair->enters->kind = ENTERS;
			pair->exits->kind = EXITS;
			pair->exits->entry = (uint32_t)(pair->enters - roles);
		}
	}
	table_clear(&pairs, NULL);
}

static void find_roles(struct syscall_maker *maker, const struct preamble *preamble)
{
	struct tracing tracing;

	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	maker->roles = alloc_resize(maker->roles, preamble->event_count, sizeof(*maker->roles));
	FOR_EACH_EVENT(event, preamble)
		maker->roles[event->index] = traces_every_hit(event)
		                                     ? role_of(&tracing, event)
		                                     : (struct role){ .kind = IGNORED };
	pair_up(maker->roles, preamble->event_count);
	tracing_free(&tracing);
}

static int fail_for_no_pair(const struct preamble *preamble)
{
	struct tracing tracing;
	int status = 0;

	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	FOR_EACH_EVENT(event, preamble)
		if (!status && role_of(&tracing, event).kind != IGNORED)
			status = check_usable(event, true);
	tracing_free(&tracing);
	return status ? -1
	              : fail("the recording lacks the entries and exits of system calls; record "
	                     "with "
	                     "`perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit -g`");
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct syscall_maker *maker = (struct syscall_maker *)stage;
	struct attr attr = spans_attr(TIMES_SYSCALLS);
	const struct event *entry = NULL;
	size_t entries = 0;

	find_roles(maker, stage->in);
	FOR_EACH_EVENT(event, stage->in) {
		if (maker->roles[event->index].kind != ENTERS)
			continue;
		if (spans_take_stacks_of(&attr, event))
			return -1;
		entry = event;
		entries++;
	}
	if (!entry)
		return fail_for_no_pair(stage->in);
	/* As that tracepoint, the new event keeps its fields: the call's number and arguments. */
	if (entries == 1 && plan_has(&entry->plan, PART_RAW)) {
		attr.type = PMU_TRACEPOINT;
		attr.config = entry->attr.config;
		attr.sample_type |= SAMPLE_RAW;
	}
	return check_all_cpus(stage->in)
	               ? -1
	               : spans_describe(&maker->spans, before, "syscall-time", attr);
}

static int take_sample(struct syscall_maker *maker, const uint8_t *sample)
{
	struct spans *spans = &maker->spans;
	const struct event *event = sample_event(spans->stage.in, sample);
	const struct role *role = &maker->roles[event->index];
	struct span *span;

	spans_see(spans, sample, sample_time(spans->stage.in, sample));
	if (role->kind == IGNORED)
		return 0;
	span = spans_get(spans, (uint32_t)(sample_word(&event->plan, sample, PART_TID, 0) >> 32));
	if (role->kind == ENTERS) {
		if (spans_take_over(spans, span))
			return -1;
		span->source = event->index;
		spans_open(spans, span, sample);
		return spans_keep_stack(spans, span, sample);
	}
	if (span->source != role->entry && !spans_is_foreign(spans, span))
		span_cancel(span);
	return spans_close(spans, span);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (take_sample((struct syscall_maker *)stage, sample))
			return -1;
	return stage_samples(stage->next, samples) ? -1 : stage_send_made_samples(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	spans_see((struct spans *)stage, record, record_time(stage->in, record));
	return spans_pass_record((struct spans *)stage, record);
}

static void release(struct stage *stage)
{
	free(((struct syscall_maker *)stage)->roles);
	spans_release(stage);
}

struct stage *syscall_maker_new(const struct preamble *preamble, struct gaps *gaps,
                                const struct silence *silence, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = spans_needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = spans_finish,
		.release = release,
	};
	struct syscall_maker *maker = stage_new(&ops, sizeof(*maker), next);

	spans_init(&maker->spans, preamble, "system calls", gaps, silence);
	maker->spans.includes_running = true;
	return &maker->spans.stage;
}
