#include "rewrite/filter/stripper.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "rewrite/filter/kernel_remover.h"
#include "stream/translate.h"

#include <strings.h>

static const struct {
	const char *name;
	uint64_t bits;
	enum kernel_stripping kernel;
} strippable[] = {
	{ "stack", .bits = SAMPLE_STACK_USER },
	{ "regs", .bits = SAMPLE_REGS_USER | SAMPLE_REGS_INTR },
	{ "callchain", .bits = SAMPLE_CALLCHAIN },
	{ "branches", .bits = SAMPLE_BRANCH_STACK },
	{ "raw", .bits = SAMPLE_RAW },
	{ "addr", .bits = SAMPLE_ADDR },
	{ "cpu", .bits = SAMPLE_CPU },
	{ "stream_id", .bits = SAMPLE_STREAM_ID },
	{ "weight", .bits = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT },
	{ "data_src", .bits = SAMPLE_DATA_SRC },
	{ "transaction", .bits = SAMPLE_TRANSACTION },
	{ "phys_addr", .bits = SAMPLE_PHYS_ADDR },
	{ "cgroup", .bits = SAMPLE_CGROUP },
	{ "data_page_size", .bits = SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", .bits = SAMPLE_CODE_PAGE_SIZE },
	{ "aux", .bits = SAMPLE_AUX },
	{ "kernel", .kernel = KERNEL_SAMPLES_GO },
	{ "kernel-frames", .kernel = KERNEL_FRAMES_GO },
};

struct stripper {
	struct stage stage;
	struct stripping stripping;
	struct buffer chain;
	struct buffer branches;
};

int stripping_add(void *context, char *name)
{
	struct stripping *stripping = context;
	struct buffer known = { 0 };

	for (size_t i = 0; i < COUNT_OF(strippable); i++) {
		if (!strcasecmp(name, strippable[i].name)) {
			stripping->sample_bits |= strippable[i].bits;
			stripping->kernel = MAX(stripping->kernel, strippable[i].kernel);
			return 0;
		}
	}
	for (size_t i = 0; i < COUNT_OF(strippable); i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", strippable[i].name);
	error_set("'%s' cannot be stripped; these can: %s", name, buffer_string(&known));
	buffer_free(&known);
	return -1;
}

static void strip_attr(struct attr *attr, struct stripping stripping)
{
	uint64_t gone = attr->sample_type & stripping.sample_bits;

	attr->sample_type &= ~gone;
	if (gone & SAMPLE_STACK_USER)
		attr->sample_stack_user = 0;
	if (gone & (SAMPLE_REGS_USER | SAMPLE_REGS_INTR))
		attr->sample_regs_user = attr->sample_regs_intr = 0;
	if (gone & SAMPLE_BRANCH_STACK)
		attr->branch_sample_type = 0;
	if (gone & SAMPLE_AUX)
		attr->aux_sample_size = 0;
	if (stripping.sample_bits & SAMPLE_CALLCHAIN)
		attr->flags &= ~(ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
}

/*
 * perf report sorts tracepoints by their fields, and crashes if there are none. So the event
 * becomes a software event that perf does not know, and keeps its name.
 */
static void retype_tracepoint(struct event *event)
{
	event->attr.type = PMU_SOFTWARE;
	event->attr.config |= BIT(32);
	event->name_source = NAME_FROM_UPDATE;
	event->announce_name = true;
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)preamble;
	return ((const struct stripper *)stage)->stripping.max_stack ? NEEDS_FRAMES : 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct stripping stripping = ((struct stripper *)stage)->stripping;
	struct preamble *out;

	(void)before;
	if (stripping.sample_bits & SAMPLE_CPU && stage->in->facts.hardware_trace)
		return fail("a hardware trace cannot be decoded without the records' CPUs");
	out = preamble_copy(stage->in);
	FOR_EACH_EVENT(event, out) {
		if (stripping.sample_bits & SAMPLE_RAW && event->attr.type == PMU_TRACEPOINT &&
		    event->attr.sample_type)
			retype_tracepoint(event);
		strip_attr(&event->attr, stripping);
	}
	if (stripping.sample_bits & SAMPLE_RAW && !preamble_only_counts(out))
		out->tracing.size = 0;
	return stage_publish(stage, out);
}

/* Gives how many of the frames that it kept are not the user's. */
static uint64_t trim_chain(struct stripper *stripper, struct bytes words)
{
	uint64_t room = (uint64_t)stripper->stripping.max_stack;
	struct buffer *chain = &stripper->chain;
	struct chain_section section;
	uint64_t others = 0;

	chain_begin(chain);
	while (room && chain_take_section(&words, &section)) {
		size_t frames = section.addresses.size / 8;
		size_t kept = MIN(frames, room);

		buffer_add(chain,
		           bytes_at(section.words.data, section.words.size - 8 * (frames - kept)));
		room -= kept;
		others += section.mode == CPUMODE_USER ? 0 : kept;
	}
	return others;
}

/* With a call stack in LBR, perf makes one more user frame than there are entries. */
static void trim_branches(struct stripper *stripper, const struct sample_plan *plan,
                          struct sample_parts *parts, uint64_t frames)
{
	struct bytes part = parts->part[PART_BRANCHES];
	struct bytes entries = branch_entries(plan, part);
	size_t kept = MIN(load64(part.data), frames ? frames - 1 : 0);

	buffer_set(&stripper->branches, bytes_at(part.data, (size_t)(entries.data - part.data) +
	                                                            kept * BRANCH_ENTRY_SIZE));
	if (plan->branch_sample_type & BRANCH_COUNTERS)
		buffer_add(&stripper->branches, bytes_at(entries.data + entries.size, kept * 8));
	store(stripper->branches.data, 8, kept);
	parts->part[PART_BRANCHES] = buffer_bytes(&stripper->branches);
}

static void trim_frames(struct stripper *stripper, const struct sample_plan *plan,
                        struct sample_parts *parts)
{
	uint64_t most = (uint64_t)stripper->stripping.max_stack;
	uint64_t others = trim_chain(stripper, callchain_words(parts->part[PART_CALLCHAIN]));

	parts->part[PART_CALLCHAIN] = chain_end(&stripper->chain);
	if (plan->branch_sample_type & BRANCH_CALL_STACK && plan_has(plan, PART_BRANCHES) &&
	    load64(parts->part[PART_BRANCHES].data))
		trim_branches(stripper, plan, parts, most - others);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct stripper *stripper = (struct stripper *)stage;

	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(stage->in, sample);
		struct sample_parts parts;

		sample_split(&event->plan, sample, &parts);
		if (plan_has(&event->plan, PART_CALLCHAIN) && stripper->stripping.max_stack)
			trim_frames(stripper, &event->plan, &parts);
		if (sample_join(&stage->out->events[event->index].plan, &parts, &stage->made))
			return -1;
	}
	return stage_send_made_samples(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct stripping stripping = ((struct stripper *)stage)->stripping;
	struct translation trailers = { .from = stage->in, .to = stage->out };

	if (stripping.sample_bits & SAMPLE_CALLCHAIN &&
	    record_type(record) == RECORD_CALLCHAIN_DEFERRED)
		return 0;
	if (!is_kernel_record(record) || !(stripping.sample_bits & (SAMPLE_CPU | SAMPLE_STREAM_ID)))
		return stage_record(stage->next, record);
	return translate(&trailers, record, &stage->made) ? -1 : stage_send_made(stage);
}

static void release(struct stage *stage)
{
	buffer_free(&((struct stripper *)stage)->chain);
	buffer_free(&((struct stripper *)stage)->branches);
}

static struct stage *field_stripper_new(struct stripping stripping, struct stage *next)
{
	static const struct stage_ops ops = { .needs = needs,
		                              .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .release = release };
	struct stripper *stripper = stage_new(&ops, sizeof(*stripper), next);

	stripper->stripping = stripping;
	return &stripper->stage;
}

struct stage *stripper_new(struct stripping stripping, struct stage *next)
{
	if (stripping.sample_bits || stripping.max_stack)
		next = field_stripper_new(stripping, next);
	if (stripping.kernel != KERNEL_STAYS)
		next = kernel_remover_new(stripping.kernel == KERNEL_FRAMES_GO, next);
	return next;
}
