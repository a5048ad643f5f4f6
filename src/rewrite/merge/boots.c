/* Which inputs share a boot, and so their pids and their clock. When in doubt, they do not. */
#include "base/memory.h"
#include "base/text.h"
#include "rewrite/merge/internal.h"

enum { PID_LIMIT = 1 << 22 }; /* the kernel gives out no pid from here up */

static bool same_feature(const struct preamble *a, const struct preamble *b, uint64_t id)
{
	return bytes_equal(preamble_feature(a, id), preamble_feature(b, id));
}

static const uint8_t *next_kernel_record(const struct survey *survey, size_t *at)
{
	while (*at < survey->opening.size) {
		const uint8_t *record = survey->opening.data + *at;

		*at += record_size(record);
		if (is_kernel_record(record))
			return record;
	}
	return NULL;
}

/* Each piece's look-ahead ends at its own first sample, so one may be the longer. */
static bool start_alike(const struct survey *one, const struct survey *other)
{
	const struct preamble *a = one->preamble;
	const struct preamble *b = other->preamble;
	size_t in_a = 0;
	size_t in_b = 0;

	for (;;) {
		const uint8_t *left = next_kernel_record(one, &in_a);
		const uint8_t *right = next_kernel_record(other, &in_b);

		if (!left || !right)
			return true;
		if (!bytes_equal(bytes_at(left, record_locate(a, left).body_end),
		                 bytes_at(right, record_locate(b, right).body_end)) ||
		    record_time(a, left) != record_time(b, right))
			return false;
	}
}

static bool are_pieces_of_one(const struct survey *one, const struct survey *other)
{
	const struct preamble *a = one->preamble;
	const struct preamble *b = other->preamble;

	if (a->event_count != b->event_count)
		return false;
	FOR_EACH_EVENT(event, a)
		if (!bytes_equal(buffer_bytes(&event->ids),
		                 buffer_bytes(&b->events[event->index].ids)))
			return false;
	return same_feature(a, b, FEATURE_HOSTNAME) && same_feature(a, b, FEATURE_CMDLINE) &&
	       same_feature(a, b, FEATURE_CLOCK_DATA) && start_alike(one, other);
}

static bool clock_offset(const struct preamble *preamble, int64_t *offset)
{
	struct clock_data clock;

	if (!preamble_clock(preamble, &clock))
		return false;
	*offset = (int64_t)(clock.wall_ns - clock.clock_ns);
	return true;
}

static int32_t clock_of(const struct preamble *preamble)
{
	return preamble->events->attr.flags & ATTR_USE_CLOCKID ? preamble->events->attr.clockid
	                                                       : -1;
}

static bool may_share_boot(const struct preamble *a, const struct preamble *b)
{
	struct mapping kernel_a;
	struct mapping kernel_b;
	int64_t offset_a;
	int64_t offset_b;

	if (!preamble_text(a, FEATURE_HOSTNAME).size || !same_feature(a, b, FEATURE_HOSTNAME) ||
	    !same_feature(a, b, FEATURE_OSRELEASE) ||
	    (a->facts.workload_pid && a->facts.workload_pid == b->facts.workload_pid))
		return false;
	/* Without times, nothing says which of two processes had a pid when. */
	if (!a->events->plan.from_end[PART_TIME] || !b->events->plan.from_end[PART_TIME])
		return false;
	if (find_kernel_map(a, &kernel_a) && find_kernel_map(b, &kernel_b) &&
	    kernel_a.start != kernel_b.start)
		return false;
	if (clock_of(a) == clock_of(b) && clock_offset(a, &offset_a) &&
	    clock_offset(b, &offset_b) &&
	    (uint64_t)offset_a - (uint64_t)offset_b + NS_PER_SECOND > 2ull * NS_PER_SECOND)
		return false;
	/* One boot never gives an id out twice. */
	FOR_EACH_EVENT(event, a)
		for (size_t at = 0; at < event->ids.size; at += 8)
			if (id_owner(b, load64(event->ids.data + at)))
				return false;
	return true;
}

static void assign_boot(struct merge *merge, struct member *member)
{
	const struct preamble *own = member->survey.preamble;
	bool *excluded = alloc_zeroed(merge->boot_count + 1, sizeof(*excluded));
	size_t number = 0;

	member->original = member;
	for (struct member *other = merge->members; other < member && !member->boot; other++) {
		if (are_pieces_of_one(&other->survey, &member->survey)) {
			member->original = other;
			member->boot = other->boot;
			other->has_pieces = true;
		} else if (!excluded[other->boot->number]) {
			excluded[other->boot->number] =
				!may_share_boot(other->survey.preamble, own);
		}
	}
	while (excluded[number])
		number++;
	free(excluded);
	if (member->boot)
		return;
	member->boot = &merge->boots[number];
	member->boot->number = (uint16_t)number;
	member->boot->recordings++;
	merge->boot_count = MAX(merge->boot_count, number + 1);
}

/* A pid stays with the first boot that shows it. */
static uint32_t new_pid(struct translation *translation, uint32_t pid)
{
	struct member *member = member_of(translation);
	struct merge *merge = member->merge;
	uint16_t owner = (uint16_t)(member->boot->number + 1);
	uint32_t *fresh;

	if (!pid || pid == NO_PID)
		return pid;
	if (pid < PID_LIMIT && !merge->pid_owners[pid])
		merge->pid_owners[pid] = owner;
	if (pid < PID_LIMIT && merge->pid_owners[pid] == owner)
		return pid;
	fresh = table_obtain(&member->boot->new_pids, BYTES_OF(pid), sizeof(*fresh));
	if (!*fresh)
		*fresh = PID_LIMIT + merge->fresh_pid++;
	return *fresh;
}

void translate_raw_pids(struct member *member, const struct event *from, uint8_t *sample)
{
	const struct tracepoint_fields *fields = &member->tracepoints.by_event[from->index];
	const struct sample_plan *plan =
		&member->merge->out->events[member->events[from->index]].plan;

	for (size_t i = 0; i < fields->count && !member->tracepoints.big_endian; i++) {
		struct bytes pid = { 0 };

		if (fields->all[i].is_pid)
			pid = tracepoint_field_bytes(
				&fields->all[i], raw_contents(sample_part(plan, sample, PART_RAW)),
				false);
		if (pid.size >= 4 && (int32_t)load32(pid.data) > 0)
			store((uint8_t *)pid.data, 4,
			      new_pid(&member->translation, load32(pid.data)));
	}
}

/* The first input of the member's boot whose times are on the same clock. */
static const struct member *clock_leader(const struct member *member)
{
	const struct member *leader = member->merge->members;

	while (leader->boot != member->boot ||
	       clock_of(leader->survey.preamble) != clock_of(member->survey.preamble))
		leader++;
	return leader;
}

/* All move to the clock that started first, so that no time goes below zero. */
static void align_clocks(struct merge *merge)
{
	int64_t earliest = INT64_MAX;
	bool all_have_data = true;
	bool one_clock = true;
	int64_t offset;

	FOR_EACH_MEMBER(member, merge) {
		bool has_data = clock_offset(member->survey.preamble, &offset);

		all_have_data &= has_data;
		one_clock &= clock_leader(member) == merge->members;
		if (has_data && (!merge->clock_source ||
		                 (clock_leader(member) == member && offset < earliest))) {
			merge->clock_source = member;
			earliest = offset;
		}
	}
	if (!all_have_data && !one_clock)
		merge->clock_source = NULL;
	preamble_drop_feature(merge->out, FEATURE_CLOCK_DATA);
	if (merge->clock_source)
		preamble_set_feature(
			merge->out, FEATURE_CLOCK_DATA,
			preamble_feature(merge->clock_source->survey.preamble, FEATURE_CLOCK_DATA));
	FOR_EACH_MEMBER(member, merge)
		if (all_have_data && clock_offset(clock_leader(member)->survey.preamble, &offset))
			member->translation.time_shift = (uint64_t)offset - (uint64_t)earliest;
}

/* Names and maps from before a recording began must not act on an earlier one's samples. */
static int date_untimed_records(struct member *member)
{
	struct survey survey;
	int status = survey_recording(member->recording, SURVEY_START, &survey);

	preamble_free(survey.preamble);
	if (survey.records.first > 1)
		member->translation.untimed =
			survey.records.first - 1 + member->translation.time_shift;
	return status;
}

int plan_boots(struct merge *merge)
{
	merge->boots = alloc_zeroed(merge->count, sizeof(*merge->boots));
	FOR_EACH_MEMBER(member, merge)
		assign_boot(merge, member);
	if (merge->only_counts)
		return 0;
	align_clocks(merge);
	if (merge->boot_count > 1)
		merge->pid_owners = alloc_zeroed(PID_LIMIT, sizeof(*merge->pid_owners));
	FOR_EACH_MEMBER(member, merge) {
		if (merge->boot_count > 1) {
			member->translation.pid = new_pid;
			tracepoints_load(&member->tracepoints, member->survey.preamble);
		}
		if (member->boot->recordings > 1 && date_untimed_records(member))
			return -1;
	}
	return 0;
}
