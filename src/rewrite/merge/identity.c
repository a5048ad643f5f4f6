#include "rewrite/merge/identity.h"

#include "base/table.h"
#include "base/text.h"
#include "format/bodies.h"

/* The hashes are stored: if they change, old merges no longer know the recordings in them. */
static uint64_t hash_pair(struct bytes first, struct bytes second)
{
	return hash_word(hash_bytes(first)) ^ hash_bytes(second);
}

uint64_t opening_hash(const struct survey *survey)
{
	uint64_t hash = 0;

	FOR_EACH_RECORD(record, survey->opening) {
		struct bytes body =
			bytes_at(record, record_locate(survey->preamble, record).body_end);
		bool of_task = is_mapping(record) ? record_cpumode(record) != CPUMODE_KERNEL
		                                  : record_type(record) == RECORD_COMM;

		if (of_task && !record_time(survey->preamble, record))
			hash = hash_word(hash ^ hash_bytes(bytes_from(body, RECORD_HEADER_SIZE))) |
			       1;
	}
	return hash;
}

struct identity identity_of(const struct survey *survey)
{
	const struct preamble *preamble = survey->preamble;
	const struct event *first = preamble->events;
	struct bytes host = preamble_text(preamble, FEATURE_HOSTNAME);
	/* It gives each node's free memory to the kilobyte, which differs from run to run. */
	struct bytes memory = preamble_feature(preamble, FEATURE_NUMA_TOPOLOGY);
	struct identity identity = {
		.machine = hash_pair(host, preamble_text(preamble, FEATURE_OSRELEASE)),
		.command = hash_pair(preamble_feature(preamble, FEATURE_CMDLINE), memory),
		.opening = memory.size > 4 ? 0 : opening_hash(survey),
		.workload_pid = preamble->facts.workload_pid,
		.clock = (int16_t)(first->attr.flags & ATTR_USE_CLOCKID ? first->attr.clockid : -1),
		.has_host_name = host.size > 0,
		.timed = first->plan.from_end[PART_TIME]     ? TIMED_ALL
		         : plan_has(&first->plan, PART_TIME) ? TIMED_SAMPLES
		                                             : TIMED_NONE,
	};

	if (preamble->facts.kernel_map)
		identity.kernel_address = mapping_parse(preamble->facts.kernel_map).start;
	preamble_clock(preamble, &identity.wall_clock);
	return identity;
}

static bool agree(uint64_t a, uint64_t b)
{
	return !a || !b || a == b;
}

/* Clocks that were zero within a second of each other started at the same boot. */
static bool clocks_agree(const struct identity *a, const struct identity *b)
{
	uint64_t difference = (uint64_t)wall_clock_offset(a) - (uint64_t)wall_clock_offset(b);

	return a->clock != b->clock || !has_wall_clock(a) || !has_wall_clock(b) ||
	       difference <= NS_PER_SECOND || -difference <= NS_PER_SECOND;
}

static bool boots_agree(const struct identity *a, const struct identity *b)
{
	return a->machine == b->machine && agree(a->kernel_address, b->kernel_address) &&
	       clocks_agree(a, b);
}

bool may_be_one_capture(const struct identity *a, const struct identity *b)
{
	return a->command == b->command && a->clock == b->clock && boots_agree(a, b) &&
	       agree(a->opening, b->opening) && agree(a->workload_pid, b->workload_pid);
}

bool may_share_boot(const struct identity *a, const struct identity *b)
{
	bool same_workload = a->workload_pid && a->workload_pid == b->workload_pid;

	/* Without times, nothing says which of two processes had a pid when. */
	return a->has_host_name && a->timed == TIMED_ALL && b->timed == TIMED_ALL &&
	       boots_agree(a, b) && !same_workload;
}

void identity_complete(struct identity *identity, const struct identity *other)
{
	if (!identity->opening)
		identity->opening = other->opening;
	if (!identity->kernel_address)
		identity->kernel_address = other->kernel_address;
	if (!identity->workload_pid)
		identity->workload_pid = other->workload_pid;
	if (!has_wall_clock(identity))
		identity->wall_clock = other->wall_clock;
}
