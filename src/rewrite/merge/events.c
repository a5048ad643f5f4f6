#include "rewrite/merge/events.h"

#include "base/memory.h"
#include "format/tracing_data.h"
#include "stream/embedded_symbols.h"

#define WHAT_IS_COUNTED                                                                            \
	(ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV | ATTR_EXCLUDE_IDLE |           \
	 ATTR_EXCLUDE_HOST)

/* Either lacks the part, or both lay it out alike. */
static bool agree_on(const struct attr *a, const struct attr *b, uint64_t part, uint64_t left,
                     uint64_t right)
{
	return !(a->sample_type & b->sample_type & part) || left == right;
}

static bool layouts_can_unite(const struct attr *a, const struct attr *b)
{
	const uint64_t weights = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT;

	return !((a->sample_type ^ b->sample_type) & (SAMPLE_READ | ~SAMPLE_KNOWN)) &&
	       ((a->sample_type | b->sample_type) & weights) != weights &&
	       agree_on(a, b, SAMPLE_READ, a->read_format, b->read_format) &&
	       agree_on(a, b, SAMPLE_READ, a->flags & ATTR_INHERIT, b->flags & ATTR_INHERIT) &&
	       agree_on(a, b, SAMPLE_REGS_USER, a->sample_regs_user, b->sample_regs_user) &&
	       agree_on(a, b, SAMPLE_REGS_INTR, a->sample_regs_intr, b->sample_regs_intr) &&
	       agree_on(a, b, SAMPLE_BRANCH_STACK, a->branch_sample_type, b->branch_sample_type) &&
	       /* A READ record follows read_format, and perf takes a call stack from LBR alone. */
	       (a->read_format == b->read_format || !((a->flags | b->flags) & ATTR_INHERIT_STAT)) &&
	       !((a->branch_sample_type ^ b->branch_sample_type) & BRANCH_CALL_STACK);
}

static bool are_equal(const struct event *a, const struct event *b)
{
	return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
	       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2 &&
	       !((a->attr.flags ^ b->attr.flags) & WHAT_IS_COUNTED) && !strcmp(a->name, b->name) &&
	       layouts_can_unite(&a->attr, &b->attr);
}

static void unite(struct attr *to, const struct attr *from)
{
	uint64_t gained = from->sample_type & ~to->sample_type;

	if (gained & SAMPLE_REGS_USER)
		to->sample_regs_user = from->sample_regs_user;
	if (gained & SAMPLE_REGS_INTR)
		to->sample_regs_intr = from->sample_regs_intr;
	if (gained & SAMPLE_BRANCH_STACK)
		to->branch_sample_type = from->branch_sample_type;
	to->sample_stack_user = MAX(to->sample_stack_user, from->sample_stack_user);
	to->size = MAX(to->size, from->size);
	to->flags |= from->flags & (ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
	to->sample_type |= gained;
	if (to->period != from->period && to->sample_type & ~SAMPLE_IDENTIFIER)
		to->sample_type |= SAMPLE_PERIOD;
}

static bool is_in_group(const struct preamble *out, size_t index)
{
	for (size_t i = 0; i <= index; i++)
		if (out->events[i].group_size > 1 && i + out->events[i].group_size > index)
			return true;
	return false;
}

/* Whether the members of an input's group stand together in the output, and in no group yet. */
static bool can_be_group(const struct preamble *out, const uint32_t *places, size_t size)
{
	for (size_t i = 1; i < size; i++)
		if (places[i] != places[0] + i || out->events[places[i]].group_size > 1)
			return false;
	return !is_in_group(out, places[0]);
}

static void add_groups(struct preamble *out, const struct merge_input *input)
{
	FOR_EACH_EVENT(event, input->preamble) {
		const uint32_t *places = &input->events[event->index];

		if (event->group_size < 2 || !can_be_group(out, places, event->group_size))
			continue;
		for (size_t i = 1; i < event->group_size; i++)
			out->events[places[i]].group_size = 0;
		out->events[places[0]].group_size = event->group_size;
		replace_string(&out->events[places[0]].group_name, copy_string(event->group_name));
	}
}

static int add_events(struct preamble *out, struct merge_input *input)
{
	const struct preamble *preamble = input->preamble;
	size_t known = out->event_count;
	bool *taken = alloc_zeroed(known, sizeof(*taken));

	input->events = alloc_zeroed(preamble->event_count, sizeof(*input->events));
	FOR_EACH_EVENT(event, preamble) {
		size_t index = 0;

		while (index < known && (taken[index] || !are_equal(&out->events[index], event)))
			index++;
		if (index < known) {
			taken[index] = true;
			unite(&out->events[index].attr, &event->attr);
		} else {
			index = out->event_count;
			preamble_copy_event(out, event)->ids.size = 0;
			out->events[index].group_size = 0;
		}
		input->events[event->index] = (uint32_t)index;
	}
	free(taken);
	add_groups(out, input);
	return out->event_count > EVENT_COUNT_MAX
	               ? fail("cannot merge more than %d events, which is the limit",
	                      EVENT_COUNT_MAX)
	               : 0;
}

static const struct tracepoint *find_clash(const struct tracing *known,
                                           const struct tracepoint *new)
{
	for (const struct tracepoint *old = known->tracepoints;
	     old && old < known->tracepoints + known->count; old++)
		if ((old->id == new->id ||
		     (bytes_equal(old->name, new->name) && !strcmp(old->system, new->system))) &&
		    !bytes_equal(old->format, new->format))
			return old;
	return NULL;
}

static int add_tracing(struct preamble *out, const struct merge_input *input)
{
	struct buffer *all = &out->tracing;
	struct tracing known;
	struct tracing added;
	int status = 0;

	tracing_parse(buffer_bytes(all), &known);
	tracing_parse(buffer_bytes(&input->preamble->tracing), &added);
	for (size_t i = 0; i < added.count && !status; i++) {
		const struct tracepoint *new = &added.tracepoints[i];

		if (find_clash(&known, new) || (all->size && known.big_endian != added.big_endian))
			status =
				fail("cannot merge %s: the format or number of its tracepoint "
			             "%s:%.*s clashes "
			             "with an earlier input's, and perf keeps one set",
			             input->name, new->system, (int)new->name.size, new->name.data);
	}
	if (!all->size)
		buffer_add(all, buffer_bytes(&input->preamble->tracing));
	else if (!status && added.count)
		tracing_add(all, added.tracepoints, added.count);
	tracing_free(&known);
	tracing_free(&added);
	return status;
}

/* A dynamic PMU's number belongs to one boot. */
static int check_pmus(const struct merge_input *base, const struct merge_input *input)
{
	FOR_EACH_EVENT(event, input->preamble) {
		uint32_t type = event->attr.type;
		struct bytes own =
			pmu_name(preamble_feature(input->preamble, FEATURE_PMU_MAPPINGS), type);
		struct bytes mappings = preamble_feature(base->preamble, FEATURE_PMU_MAPPINGS);

		if (type > PMU_BREAKPOINT && own.size && mappings.size &&
		    !bytes_equal(own, pmu_name(mappings, type)))
			return refuse(base, input, "they number the PMU %.*s differently",
			              (int)own.size, own.data);
	}
	return 0;
}

/* perf looks each sample's CPU up in the topology, so the features are the largest machine's. */
static const struct merge_input *with_most_cpus(const struct merge_inputs *inputs)
{
	const struct merge_input *largest = inputs->all;

	FOR_EACH_INPUT(input, inputs)
		if (preamble_cpu_count(input->preamble) > preamble_cpu_count(largest->preamble))
			largest = input;
	return largest;
}

int events_unite(const struct merge_inputs *inputs, struct preamble **result)
{
	const struct merge_input *base = with_most_cpus(inputs);
	struct preamble *out = *result = preamble_copy(base->preamble);

	while (out->event_count)
		preamble_remove_event(out, out->event_count - 1);
	out->tracing.size = 0;
	out->origin = (struct origin){ 0 };
	preamble_forget_time_range(out);
	FOR_EACH_INPUT(input, inputs)
		embedded_symbols_add(out, input->preamble);
	FOR_EACH_INPUT(input, inputs)
		if (check_pmus(base, input) || add_tracing(out, input) || add_events(out, input))
			return -1;
	FOR_EACH_EVENT(event, out)
		event->announce_name = event->name_source != NAME_DERIVED;
	return 0;
}

void events_align_layouts(const struct merge_inputs *inputs, struct preamble *out, bool need_ids)
{
	bool alike = out->events->attr.sample_type & (SAMPLE_ID | SAMPLE_IDENTIFIER);
	bool trailers = false;

	FOR_EACH_INPUT(input, inputs)
		trailers |= preamble_has_flag(input->preamble, ATTR_SAMPLE_ID_ALL);
	FOR_EACH_EVENT(event, out)
		alike &= event->attr.sample_type == out->events->attr.sample_type;
	FOR_EACH_EVENT(event, out) {
		event->attr.flags |= trailers ? ATTR_SAMPLE_ID_ALL : 0;
		if (!alike && (need_ids || out->event_count > 1))
			event->attr.sample_type |= SAMPLE_IDENTIFIER;
	}
}
