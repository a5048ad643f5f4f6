/* The merged preamble: equal events become one, with a layout that holds all their samples. */
#include "base/memory.h"
#include "format/tracing_data.h"
#include "rewrite/merge/internal.h"
#include "stream/descriptors.h"

#include <inttypes.h>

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

/* A group survives if its members are all new, and so still stand together. */
static void keep_whole_groups(struct merge *merge, const struct member *member, size_t known)
{
	FOR_EACH_EVENT(event, member->survey.preamble) {
		const uint32_t *places = &member->events[event->index];

		for (uint32_t i = 0; i < event->group_size && places[0] >= known; i++)
			if (places[i] != places[0] + i)
				merge->out->events[places[0]].group_size = 0;
	}
}

static int add_events(struct merge *merge, struct member *member)
{
	const struct preamble *preamble = member->survey.preamble;
	struct preamble *out = merge->out;
	size_t known = out->event_count;
	bool *taken = alloc_zeroed(known, sizeof(*taken));

	member->events = alloc_zeroed(preamble->event_count, sizeof(*member->events));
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
		}
		member->events[event->index] = (uint32_t)index;
	}
	free(taken);
	keep_whole_groups(merge, member, known);
	return out->event_count > EVENT_COUNT_MAX
	               ? fail("cannot merge more than %d events, which is the limit",
	                      EVENT_COUNT_MAX)
	               : 0;
}

struct old_id {
	uint64_t id;
	struct member *member;
	const struct event *event;
};

static int compare_old_ids(const void *left, const void *right)
{
	const struct old_id *a = left;
	const struct old_id *b = right;

	return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->member, b->member);
}

static uint64_t new_id(struct translation *translation, const struct event *event, uint64_t id)
{
	struct member *member = member_of(translation);
	size_t place;

	if (id == member->last_id.old && id)
		return member->last_id.new;
	place = count_up_to(member->ids, member->id_count, sizeof(struct id_change), id);
	if (!id || !place || member->ids[place - 1].old != id)
		return member->first_ids[event->index];
	member->last_id = member->ids[place - 1];
	return member->last_id.new;
}

/* Ids keep their order, which is that of the CPUs. An event without any gets one. */
static int renumber_ids(struct merge *merge)
{
	struct old_id *all = NULL;
	size_t count = 0;

	FOR_EACH_MEMBER(member, merge) {
		const struct preamble *preamble = member->survey.preamble;

		member->first_ids = alloc_zeroed(preamble->event_count, sizeof(uint64_t));
		member->translation.id = new_id;
		FOR_EACH_EVENT(event, preamble) {
			size_t before = count;

			for (size_t at = 0; at < event->ids.size && count <= ID_COUNT_MAX; at += 8)
				if (id_owner(preamble, load64(event->ids.data + at)) == event)
					*APPEND(all, count) =
						(struct old_id){ load64(event->ids.data + at),
						                 member, event };
			if (count == before)
				*APPEND(all, count) = (struct old_id){ 0, member, event };
		}
	}
	sort_array(all, count, sizeof(*all), compare_old_ids);
	for (size_t i = 0; i < count; i++) {
		struct member *member = all[i].member;
		uint32_t index = all[i].event->index;

		*APPEND(member->ids, member->id_count) = (struct id_change){ all[i].id, i + 1 };
		if (!member->first_ids[index])
			member->first_ids[index] = i + 1;
		buffer_add_u64(&merge->out->events[member->events[index]].ids, i + 1);
	}
	free(all);
	return count > ID_COUNT_MAX
	               ? fail("cannot merge more than %d ids, which is the limit", ID_COUNT_MAX)
	               : 0;
}

/* perf needs the ids of all events in one place, and a trailer on every record or on none. */
static void align_layouts(struct merge *merge)
{
	struct preamble *out = merge->out;
	bool trailers = preamble_has_flag(out, ATTR_SAMPLE_ID_ALL);
	bool alike = out->events->attr.sample_type & (SAMPLE_ID | SAMPLE_IDENTIFIER);

	FOR_EACH_MEMBER(member, merge)
		trailers |= preamble_has_flag(member->survey.preamble, ATTR_SAMPLE_ID_ALL);
	FOR_EACH_EVENT(event, out)
		alike &= event->attr.sample_type == out->events->attr.sample_type;
	FOR_EACH_EVENT(event, out) {
		event->attr.flags |= trailers ? ATTR_SAMPLE_ID_ALL : 0;
		if (!alike && out->event_count > 1 && !merge->only_counts)
			event->attr.sample_type |= SAMPLE_IDENTIFIER;
		event->announce_name = event->name_source != NAME_DERIVED;
	}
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

static int add_tracing(struct merge *merge, const struct member *member)
{
	struct buffer *all = &merge->out->tracing;
	struct tracing known;
	struct tracing added;
	int status = 0;

	tracing_parse(buffer_bytes(all), &known);
	tracing_parse(buffer_bytes(&member->survey.preamble->tracing), &added);
	for (size_t i = 0; i < added.count && !status; i++) {
		const struct tracepoint *new = &added.tracepoints[i];

		if (find_clash(&known, new) || (all->size && known.big_endian != added.big_endian))
			status = fail("cannot merge %s: the format or number of its tracepoint "
			              "%s:%.*s clashes "
			              "with an earlier input's, and perf keeps one set",
			              member->name, new->system, (int)new->name.size,
			              new->name.data);
	}
	if (!all->size)
		buffer_add(all, buffer_bytes(&member->survey.preamble->tracing));
	else if (!status && added.count)
		tracing_add(all, added.tracepoints, added.count);
	tracing_free(&known);
	tracing_free(&added);
	return status;
}

/* A dynamic PMU's number belongs to one boot. */
static int check_pmus(const struct member *base, const struct member *member)
{
	FOR_EACH_EVENT(event, member->survey.preamble) {
		uint32_t type = event->attr.type;
		struct bytes own = pmu_name(
			preamble_feature(member->survey.preamble, FEATURE_PMU_MAPPINGS), type);
		struct bytes mappings =
			preamble_feature(base->survey.preamble, FEATURE_PMU_MAPPINGS);

		if (type > PMU_BREAKPOINT && own.size && mappings.size &&
		    !bytes_equal(own, pmu_name(mappings, type)))
			return refuse(base, member, "they number the PMU %.*s differently",
			              (int)own.size, own.data);
	}
	return 0;
}

int plan_events(struct merge *merge)
{
	const struct member *base = merge->members;
	struct preamble *out;

	/* perf looks each sample's CPU up in the topology, so the largest machine's features serve.
	 */
	FOR_EACH_MEMBER(member, merge)
		if (preamble_cpu_count(member->survey.preamble) >
		    preamble_cpu_count(base->survey.preamble))
			base = member;
	out = merge->out = preamble_copy(base->survey.preamble);
	while (out->event_count)
		preamble_remove_event(out, out->event_count - 1);
	out->tracing.size = 0;
	out->origin = (struct origin){ 0 };
	preamble_forget_time_range(out);
	FOR_EACH_MEMBER(member, merge)
		if (check_pmus(base, member) || add_tracing(merge, member) ||
		    add_events(merge, member))
			return -1;
	align_layouts(merge);
	if (renumber_ids(merge))
		return -1;
	preamble_seal(out);
	descriptors_refresh(out);
	return 0;
}
