/* Header features: their ids, and the bodies that tools read or write. */
#pragma once

#include "base/buffer.h"
#include "format/attr.h"
#include "format/record.h"

enum feature_id {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,

	/* Other recorders'. perf passes over them in a file, but gives up at one in a pipe. */
	FEATURE_SIMPLEPERF_FIRST = 128,
	FEATURE_SIMPLEPERF_FILE = FEATURE_SIMPLEPERF_FIRST, /* the symbols of each binary */
	FEATURE_SIMPLEPERF_META_INFO,
	FEATURE_SIMPLEPERF_DEBUG_UNWIND,
	FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE,
	FEATURE_SIMPLEPERF_FILE2, /* FILE's successor */
	FEATURE_SIMPLEPERF_ETM_BRANCH_LIST,
	FEATURE_SIMPLEPERF_INIT_MAP, /* MMAP and COMM records, to be read before the others */
	FEATURE_HIPERF_FIRST = 192,
	FEATURE_HIPERF_SYMBOLS = FEATURE_HIPERF_FIRST,
	FEATURE_HIPERF_WORKLOAD,
	FEATURE_HIPERF_RECORD_TIME,
	FEATURE_HIPERF_CPU_OFF,
	FEATURE_HIPERF_DEVHOST,
	FEATURE_HIPERF_STACK_TABLE,

	FEATURE_LIMIT = 256, /* the bits in a file's header */

	/* perf 6.0 to 6.16 know the features below this, and end them with an empty one of this id.
	 */
	FEATURE_END_OF_6 = 32,
};

enum { FEATURE_BODY_AT = 16, FEATURE_PIPE_MAX = RECORD_SIZE_MAX - FEATURE_BODY_AT };

static inline bool is_foreign_feature(uint64_t id)
{
	return id >= FEATURE_SIMPLEPERF_FIRST;
}

static inline uint64_t feature_record_id(const uint8_t *record)
{
	return load64(record + 8);
}

static inline struct bytes feature_record_body(const uint8_t *record)
{
	return bytes_from(record_bytes(record), FEATURE_BODY_AT);
}

/* Not padded: CPU_TOPOLOGY infers its version from its length. */
const uint8_t *feature_record_build(struct buffer *out, uint64_t id, struct bytes body);

struct bytes feature_take_string(struct cursor *cursor);
void feature_add_string(struct buffer *body, const char *text);

/* Empty if PMU_MAPPINGS does not list the type. */
struct bytes pmu_name(struct bytes pmu_mappings, uint32_t type);

/* One moment, on the wall clock and on the clock of the samples. */
struct clock_data {
	uint32_t version;
	uint32_t clockid;
	uint64_t wall_ns;
	uint64_t clock_ns;
};

static inline bool is_clock_data(const uint8_t *record)
{
	return record_type(record) == RECORD_FEATURE &&
	       feature_record_id(record) == FEATURE_CLOCK_DATA;
}

bool clock_data_parse(struct bytes body, struct clock_data *clock);

static inline uint64_t clock_to_wall(const struct clock_data *clock, uint64_t time)
{
	return time - clock->clock_ns + clock->wall_ns;
}

struct event_desc_entry {
	struct bytes attr;
	struct bytes name;
	struct bytes ids;
};

struct event_desc_cursor {
	struct cursor cursor;
	uint32_t left;
	uint32_t attr_size;
};

struct event_desc_cursor event_desc_open(struct bytes body);
/* False at the end, and where the body is cut short: then the cursor says so. */
bool event_desc_next(struct event_desc_cursor *reader, struct event_desc_entry *entry);
