/* Record types and the header that every record starts with. */
#pragma once

#include "base/buffer.h"

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST,
	RECORD_COMM,
	RECORD_EXIT,
	RECORD_THROTTLE,
	RECORD_UNTHROTTLE,
	RECORD_FORK,
	RECORD_READ,
	RECORD_SAMPLE,
	RECORD_MMAP2,
	RECORD_AUX,
	RECORD_ITRACE_START,
	RECORD_LOST_SAMPLES,
	RECORD_SWITCH,
	RECORD_SWITCH_CPU_WIDE,
	RECORD_NAMESPACES,
	RECORD_KSYMBOL,
	RECORD_BPF_EVENT,
	RECORD_CGROUP,
	RECORD_TEXT_POKE,
	RECORD_AUX_OUTPUT_HW_ID,
	RECORD_CALLCHAIN_DEFERRED,

	/* From here on perf writes them, not the kernel: they have no trailer and no time. */
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,

	RECORD_TYPE_LIMIT = 256 /* anything larger is damage */
};

enum {
	MISC_CPUMODE = 7,
	MISC_KNOWN = MISC_CPUMODE | 0xf000,
	MISC_MMAP_DATA = 1 << 13,
	MISC_FORK_SYNTHETIC = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_PREEMPTED = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
	MISC_LOST_ON_PURPOSE = 1 << 15,
};

enum cpumode {
	CPUMODE_UNKNOWN,
	CPUMODE_KERNEL,
	CPUMODE_USER,
	CPUMODE_HYPERVISOR,
	CPUMODE_GUEST_KERNEL,
	CPUMODE_GUEST_USER,
};

enum { RECORD_HEADER_SIZE = 8, RECORD_SIZE_MAX = 65535, RECORD_ALIGNED_MAX = 65528 };

/* The pid of kernel maps, and "any" as a CPU or thread. */
#define NO_PID UINT32_MAX
#define NO_CPU UINT32_MAX

static inline uint32_t record_type(const uint8_t *record)
{
	return load32(record);
}

static inline uint16_t record_misc(const uint8_t *record)
{
	return load16(record + 4);
}

static inline size_t record_size(const uint8_t *record)
{
	return load16(record + 6);
}

static inline struct bytes record_bytes(const uint8_t *record)
{
	return bytes_at(record, record_size(record));
}

static inline enum cpumode record_cpumode(const uint8_t *record)
{
	return record_misc(record) & MISC_CPUMODE;
}

static inline bool is_kernel_record(const uint8_t *record)
{
	return record_type(record) < RECORD_ATTR;
}

/* `perf record --off-cpu` ends with totals, and gives them times from here up to sort them last. */
#define OFF_CPU_TOTALS_TIME (UINT64_MAX << 32)

static inline bool is_off_cpu_total(uint64_t time)
{
	return time >= OFF_CPU_TOTALS_TIME && time != UINT64_MAX;
}

/* Whether it is a moment. 0 and UINT64_MAX are not: perf acts on such a record at once. */
static inline bool is_real_time(uint64_t time)
{
	return time != 0 && time < OFF_CPU_TOTALS_TIME;
}

/* How many bytes follow a record beyond its size. */
static inline uint64_t record_payload_size(const uint8_t *record)
{
	if (record_type(record) == RECORD_TRACING_DATA)
		return load32(record + 8);
	return record_type(record) == RECORD_AUXTRACE ? load64(record + 8) : 0;
}

/* `records` holds whole records without payloads. */
#define FOR_EACH_RECORD(record, records)                                                           \
	for (const uint8_t *record = (records).data,                                               \
	                   *record##_end = record ? record + (records).size : NULL;                \
	     record < record##_end; record += record_size(record))

/* Starts a record at the end of `out`, and gives the position for record_end(). */
static inline size_t record_begin(struct buffer *out, uint32_t type, uint16_t misc)
{
	buffer_add_u64(out, type | (uint64_t)misc << 32);
	return out->size - RECORD_HEADER_SIZE;
}

static inline void record_pad(struct buffer *out, size_t start)
{
	buffer_add_zeros(out, -(out->size - start) % 8);
}

/* Pads the record and fills in its size. The caller has made sure that it fits. */
static inline const uint8_t *record_end(struct buffer *out, size_t start)
{
	record_pad(out, start);
	store(out->data + start + 6, 2, out->size - start);
	return out->data + start;
}

/* Adds a string with its NUL, and zeros up to the record's next word. */
static inline void record_add_string(struct buffer *out, size_t start, const char *text)
{
	buffer_add(out, bytes_at(text, strlen(text) + 1));
	record_pad(out, start);
}

extern const uint8_t finished_round_record[RECORD_HEADER_SIZE];
