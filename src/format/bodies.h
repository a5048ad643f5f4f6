/* The bodies of the records that tools read or make. Those read have passed record_walk(). */
#pragma once

#include "format/reading.h"
#include "format/record.h"

/* MMAP, MMAP2, COMM, READ, NAMESPACES and ITRACE_START start with these two. */
static inline uint32_t body_pid(const uint8_t *record)
{
	return load32(record + 8);
}

static inline uint32_t body_tid(const uint8_t *record)
{
	return load32(record + 12);
}

enum {
	COMM_NAME_AT = 16,
	COMM_NAME_MAX = 15,
	READ_READINGS_AT = 16,
	BUILD_ID_PATH_AT = 36,
	DEFERRED_COOKIE_AT = 8,
};

static inline const char *comm_name(const uint8_t *record)
{
	return (const char *)record + COMM_NAME_AT;
}

static inline struct bytes deferred_callchain_words(const uint8_t *record)
{
	return bytes_at(record + 24, 8 * load64(record + 16));
}

/* The size of the attr in an ATTR record. The first perf left it 0. */
static inline size_t attr_record_size(const uint8_t *record)
{
	return load32(record + 12) ? load32(record + 12) : ATTR_SIZE_FIRST;
}

/* What a LOST or LOST_SAMPLES record says was lost. */
uint64_t lost_count(const uint8_t *record);

/* Both kinds count the same losses, so they are never added up. */
struct losses {
	uint64_t records;
	uint64_t samples;
};

void losses_add(struct losses *losses, const uint8_t *record);

static inline uint64_t losses_total(const struct losses *losses)
{
	return losses->records > losses->samples ? losses->records : losses->samples;
}

/* FORK and EXIT. */
struct task {
	uint32_t pid;
	uint32_t parent_pid;
	uint32_t tid;
	uint32_t parent_tid;
};

static inline struct task task_parse(const uint8_t *record)
{
	struct task task;

	memcpy(&task, record + 8, sizeof(task));
	return task;
}

struct build_id {
	uint8_t size;
	uint8_t bytes[20];
};

static inline struct bytes build_id_bytes(const struct build_id *id)
{
	return bytes_at(id->bytes, id->size);
}

struct build_id build_id_from(struct bytes bytes);
/* Old perf pads a short id with zeros and does not say its size. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
struct build_id build_id_parse(const uint8_t *record);
/* Adds the path to the first BUILD_ID_PATH_AT bytes of a record, and ends it. */
const uint8_t *build_id_end(struct buffer *out, size_t start, struct bytes path);
const uint8_t *build_id_build(struct buffer *out, enum cpumode mode, const struct build_id *id,
                              const char *path);

static inline const char *build_id_path(const uint8_t *record)
{
	return (const char *)record + BUILD_ID_PATH_AT;
}

#define KERNEL_NAME "[kernel.kallsyms]"

enum {
	MMAP_START_AT = 16,
	MMAP_OFFSET_AT = 32,
	MMAP_PATH_AT = 40,
	MMAP2_IDENTITY_AT = 40,
	MMAP2_IDENTITY_SIZE = 24,
	MMAP2_PATH_AT = 72
};

/* MMAP and MMAP2. */
struct mapping {
	uint32_t pid;
	uint32_t tid;
	uint64_t start;
	uint64_t length;
	uint64_t offset; /* for the kernel, the address of the symbol named after KERNEL_NAME */
	const char *path;
	size_t path_at;
	bool in_kernel;
	bool executable;
	bool anonymous;
	bool is_jit_symbol_file; /* simpleperf's, whose symbols have the addresses that they ran at
	                          */
	bool identified;         /* an MMAP2, which can hold an inode or a build id */
	uint64_t inode;
	uint64_t generation;
	struct build_id build_id;
};

static inline bool is_mapping(const uint8_t *record)
{
	return record_type(record) == RECORD_MMAP || record_type(record) == RECORD_MMAP2;
}

struct mapping mapping_parse(const uint8_t *record);
bool mapping_is_kernel_image(const struct mapping *mapping);
bool maps_kernel_image(const uint8_t *record);

#define GENERATED_CODE_PREFIX "/tmp/perf-"

/* The file in which a process lists the code that it generates. The caller frees it. */
char *generated_code_path(uint32_t pid);

struct kernel_symbol {
	uint64_t start;
	uint32_t length;
	bool removed;
	const char *name;
};

struct kernel_symbol kernel_symbol_parse(const uint8_t *record);

/* Some kernels leave room after the trailer of these. */
static inline bool may_have_slack(const uint8_t *record)
{
	uint32_t type = record_type(record);

	return type == RECORD_KSYMBOL || type == RECORD_BPF_EVENT || type == RECORD_TEXT_POKE;
}

/* Where the body of such a record ends, or 0 if it is too short to say. */
size_t exact_body_end(const uint8_t *record);

enum update_kind { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS };
enum { UPDATE_VALUE_AT = 24, EVENT_NAME_MAX = 16384 };

static inline bool is_update(const uint8_t *record, enum update_kind kind)
{
	return record_type(record) == RECORD_EVENT_UPDATE && load64(record + 8) == kind;
}

static inline const char *update_text(const uint8_t *record)
{
	return (const char *)record + UPDATE_VALUE_AT;
}

/* `value` is a double, or a string without its NUL. */
const uint8_t *update_build(struct buffer *out, enum update_kind kind, uint64_t id,
                            struct bytes value);

struct id_index_entry {
	uint64_t id;
	uint64_t index;
	uint64_t cpu;
	uint64_t tid;
};

static inline size_t id_index_count(const uint8_t *record)
{
	return load64(record + 8);
}

struct id_index_entry id_index_entry(const uint8_t *record, size_t index);

/* TIME_CONV: perf's time at a reading of the CPU's cycle counter. False if it cannot tell. */
bool time_conv_apply(const uint8_t *record, uint64_t cycles, uint64_t *time);
