#include "rewrite/merge/identity.h"

#include "base/table.h"
#include "base/text.h"
#include "format/bodies.h"

/* The hashes are stored: if they change, old merges no longer know the recordings in them. */
static uint64_t hash_pair(struct bytes first, struct bytes second)
{
	return first.size || second.size ? hash_word(hash_bytes(first)) ^ hash_bytes(second) : 0;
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

static bool was_injected(const struct preamble *preamble)
{
	struct cursor words = preamble_command_words(preamble);

	feature_take_string(&words);
	return bytes_equal(feature_take_string(&words), bytes_of_string("inject"));
}

/* perf record --switch-output writes each file's header anew. */
static bool was_rotated(const struct preamble *preamble)
{
	static const char option[] = "--switch-output";
	struct bytes command = preamble_feature(preamble, FEATURE_CMDLINE);

	return command.size && memmem(command.data, command.size, option, strlen(option));
}

struct identity identity_of(const struct survey *survey)
{
	const struct preamble *preamble = survey->preamble;
	const struct event *first = preamble->events;
	struct bytes host = preamble_text(preamble, FEATURE_HOSTNAME);
	/* It gives each node's free memory to the kilobyte, which differs from run to run. */
	struct bytes memory = preamble_feature(preamble, FEATURE_NUMA_TOPOLOGY);
	bool rotated = was_rotated(preamble);
	bool has_memory = memory.size > 4 && !rotated;
	struct identity identity = {
		.machine = hash_pair(host, preamble_text(preamble, FEATURE_OSRELEASE)),
		/* In a file, perf inject keeps the first and replaces the second. */
		.run = has_memory ? hash_bytes(memory)
		                  : hash_pair(preamble_feature(preamble, FEATURE_CMDLINE),
		                              rotated ? bytes_at(NULL, 0) : memory),
		.opening = opening_hash(survey),
		.workload_pid = preamble->facts.workload_pid,
		.clock = (int16_t)(first->attr.flags & ATTR_USE_CLOCKID ? first->attr.clockid : -1),
		.evidence = (host.size ? HAS_HOST_NAME : 0) | (has_memory ? HAS_FREE_MEMORY : 0) |
		            (was_injected(preamble) ? WAS_INJECTED : 0) |
		            (rotated ? WAS_ROTATED : 0),
		.timed = first->plan.from_end[PART_TIME]     ? TIMED_ALL
		         : plan_has(&first->plan, PART_TIME) ? TIMED_SAMPLES
		                                             : TIMED_NONE,
	};

	/* If no name or map has a time, any of them may open a piece. hiperf notes the date
	 * instead. */
	if (identity.timed == TIMED_SAMPLES)
		identity.opening = hash_pair(preamble_feature(preamble, FEATURE_HIPERF_RECORD_TIME),
		                             bytes_at(NULL, 0));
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
	return agree(a->kernel_address, b->kernel_address) && clocks_agree(a, b);
}

/* A file has its header last, so one that was cut short has none. */
static bool lacks_header(const struct identity *identity)
{
	return !identity->machine && !identity->run;
}

static bool runs_agree(const struct identity *a, const struct identity *b)
{
	bool same_opening = a->opening && a->opening == b->opening;

	if (lacks_header(a) != lacks_header(b))
		return same_opening;
	/* Into a pipe, perf inject writes a header that is all its own. */
	if ((a->evidence | b->evidence) & WAS_INJECTED && same_opening)
		return true;
	/* The later pieces of a split or rotated recording have openings of their own. */
	return a->machine == b->machine && a->run == b->run &&
	       (a->evidence & (HAS_FREE_MEMORY | WAS_ROTATED) || agree(a->opening, b->opening));
}

bool may_be_one_capture(const struct identity *a, const struct identity *b)
{
	return runs_agree(a, b) && a->clock == b->clock && boots_agree(a, b) &&
	       agree(a->workload_pid, b->workload_pid);
}

bool may_share_boot(const struct identity *a, const struct identity *b)
{
	bool same_workload = a->workload_pid && a->workload_pid == b->workload_pid;

	/* Without times, nothing says which of two processes had a pid when. */
	return a->evidence & HAS_HOST_NAME && a->machine == b->machine && a->timed == TIMED_ALL &&
	       b->timed == TIMED_ALL && boots_agree(a, b) && !same_workload;
}

void identity_complete(struct identity *identity, const struct identity *other)
{
	if (lacks_header(identity)) {
		identity->machine = other->machine;
		identity->run = other->run;
		identity->evidence = other->evidence;
	}
	if (!identity->opening)
		identity->opening = other->opening;
	if (!identity->kernel_address)
		identity->kernel_address = other->kernel_address;
	if (!identity->workload_pid)
		identity->workload_pid = other->workload_pid;
	if (!has_wall_clock(identity))
		identity->wall_clock = other->wall_clock;
}
