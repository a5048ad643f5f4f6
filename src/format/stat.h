/* The records that `perf stat report` reads. */
#pragma once

#include "format/reading.h"
#include "format/record.h"

/* One counter on one CPU and thread. */
struct stat_key {
	uint64_t id;
	uint32_t cpu;
	uint32_t thread; /* an index into THREAD_MAP */
};

/* The count is a running total. */
struct stat_value {
	struct stat_key key;
	struct count count;
};

struct stat_value stat_parse(const uint8_t *record);
const uint8_t *stat_build(struct buffer *out, const struct stat_value *value);

static inline bool stat_round_is_final(const uint8_t *record)
{
	return load64(record + 8) == 1;
}

static inline uint64_t stat_round_time(const uint8_t *record)
{
	return load64(record + 16);
}

/* perf 6.12 prints totals in place of intervals, unless STAT_CONFIG is repeated after each. */
void stat_round_add(struct buffer *out, bool final, uint64_t elapsed, const uint8_t *config);

static inline bool is_stat_record(const uint8_t *record)
{
	return record_type(record) >= RECORD_STAT_CONFIG &&
	       record_type(record) <= RECORD_STAT_ROUND;
}

/* Besides samples, these are what a recording is made for. */
static inline bool is_data_record(const uint8_t *record)
{
	return is_stat_record(record) || record_type(record) == RECORD_AUXTRACE;
}

#define STAT_UNCLOSED_NOTE                                                                         \
	"left out the last counts, whose round is missing; perf-synth-round closes it"

/* In nanoseconds, though the record holds milliseconds; 0 if there are only totals. */
uint64_t stat_config_interval(const uint8_t *record);
void stat_config_set_interval(uint8_t *record, uint64_t interval);
void stat_config_set_per_cpu(uint8_t *record);
/* `config` holds the one record. perfs number this differently, so it takes that of a version. */
void stat_config_set_per_thread(struct buffer *config, struct bytes perf_version);
const uint8_t *stat_config_build(struct buffer *out, bool per_cpu, uint64_t interval);

struct stat_origin {
	struct bytes version; /* of the perf that counted; may be empty */
	bool on_any_cpu;
};

/* Appends it as perf 6.1 would have written it. */
void stat_config_downgrade(const uint8_t *record, struct stat_origin origin, struct buffer *out);

static inline size_t thread_map_count(const uint8_t *record)
{
	return load64(record + 8);
}

/* NO_PID stands for all threads. */
static inline uint32_t thread_map_tid(const uint8_t *record, size_t index)
{
	return load32(record + 16 + 24 * index);
}

/* Whether the map, which may be NULL, lists threads rather than standing for all. */
static inline bool counts_threads(const uint8_t *thread_map)
{
	return thread_map && thread_map_count(thread_map) &&
	       thread_map_tid(thread_map, 0) != NO_PID;
}

/* As a THREAD_MAP has it. */
struct thread_map_entry {
	uint64_t tid;
	char comm[16];
};

enum { THREAD_MAP_MAX = (RECORD_ALIGNED_MAX - 16) / sizeof(struct thread_map_entry) };

struct thread_list {
	struct thread_map_entry *threads;
	size_t count;
};

/* An empty list gives one entry, for any thread. */
const uint8_t *thread_map_build(struct buffer *out, const struct thread_list *list);

/* perf numbers CPUs in 16 bits, and the last of them is "any". */
enum { CPU_COUNT_MAX = 16384 };

struct cpu_list {
	uint32_t *cpus;
	size_t count;
};

/* "Any" is left out, so that map gives an empty list, as NULL does. */
struct cpu_list cpu_map_parse(const uint8_t *record);
const uint8_t *cpu_map_build(struct buffer *out, const struct cpu_list *list);
