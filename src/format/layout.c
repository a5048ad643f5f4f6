#include "format/layout.h"

#include "base/memory.h"
#include "format/feature.h"
#include "format/record.h"

#include <strings.h>

/* Items test the header's misc bits, and above them those of read_format. */
#define FORMAT(bits) ((uint32_t)(bits) << 16)

/* clang-format off */
#define ITEMS(...)        (const struct item[]){ __VA_ARGS__, { ITEM_END, 0, NULL, NULL } }
#define LEAF(kind, size, name) { ITEM_##kind, size, name, NULL }
#define U16(name)         LEAF(NUMBER, 2, name)
#define U32(name)         LEAF(NUMBER, 4, name)
#define U64(name)         LEAF(NUMBER, 8, name)
#define HEX(name)         LEAF(HEX, 8, name)
#define ADDRESS(name)     LEAF(ADDRESS, 8, name)
#define PID(name)         LEAF(PID, 4, name)
#define ID(name)          LEAF(ID, 8, name)
#define TIME              LEAF(TIME, 8, "time")
#define C_STRING(kind, name) LEAF(kind, UP_TO_NUL, name)
#define SKIP(size)        LEAF(BYTES, size, NULL)
#define STRING(name)      LEAF(COUNT, 4, NULL), LEAF(TEXT, 0, name)
#define NAME_STRING(name) LEAF(COUNT, 4, NULL), LEAF(NAME, 0, name)
#define REPEAT(name, ...) { ITEM_LIST, 0, name, ITEMS(__VA_ARGS__) }
#define LIST(width, name, ...) LEAF(COUNT, width, NULL), REPEAT(name, __VA_ARGS__)
#define CASE(value, ...)  { ITEM_CASE, value, NULL, ITEMS(__VA_ARGS__) }
#define IF(flag, ...)     { ITEM_IF, flag, NULL, ITEMS(__VA_ARGS__) }
#define UNLESS(flag, ...) { ITEM_UNLESS, flag, NULL, ITEMS(__VA_ARGS__) }
#define OPTIONAL(...)     { ITEM_OPTIONAL, 0, NULL, ITEMS(__VA_ARGS__) }

#define THREAD   PID("pid"), PID("tid")
#define RANGE    ADDRESS("addr"), HEX("len"), HEX("pgoff")
#define TASK     ITEMS(PID("pid"), PID("ppid"), PID("tid"), PID("ptid"), TIME)
#define THROTTLE ITEMS(TIME, ID("id"), ID("stream_id"))
#define TIMES    IF(FORMAT(READ_ENABLED), U64("ena")), IF(FORMAT(READ_RUNNING), U64("run"))
#define COUNTER  IF(FORMAT(READ_ID), ID("id")), IF(FORMAT(READ_LOST), U64("lost"))
#define SCHEDSTAT ITEMS(TIME, U32("cpu"), U16("version"))
#define CPUS \
	LEAF(COUNT, 2, NULL), \
	CASE(0, LIST(2, "cpus", LEAF(SIGNED, 2, ""))), \
	CASE(1, LEAF(COUNT, 2, NULL), LEAF(WORD_SIZE, 2, NULL), REPEAT("mask", LEAF(MASK_WORD, 0, ""))), \
	CASE(2, LEAF(NUMBER, 1, "any"), SKIP(1), U16("first"), U16("last"))
#define CAPS LIST(4, "caps", STRING("name"), STRING("value"))

struct layout {
	const char *name;
	const struct item *items;
};

static const struct layout records[RECORD_TYPE_LIMIT] = {
	[RECORD_MMAP] = { "MMAP", ITEMS(THREAD, RANGE, C_STRING(PATH, "filename")) },
	[RECORD_LOST] = { "LOST", ITEMS(ID("id"), U64("lost")) },
	[RECORD_COMM] = { "COMM", ITEMS(THREAD, C_STRING(THREAD_NAME, "comm")) },
	[RECORD_EXIT] = { "EXIT", TASK },
	[RECORD_THROTTLE] = { "THROTTLE", THROTTLE },
	[RECORD_UNTHROTTLE] = { "UNTHROTTLE", THROTTLE },
	[RECORD_FORK] = { "FORK", TASK },
	[RECORD_READ] = { "READ", ITEMS(THREAD,
		IF(FORMAT(READ_GROUP), LEAF(COUNT, 8, NULL), TIMES, REPEAT(NULL, U64("val"), COUNTER)),
		UNLESS(FORMAT(READ_GROUP), U64("val"), TIMES, COUNTER)) },
	[RECORD_SAMPLE] = { "SAMPLE", NULL },
	[RECORD_MMAP2] = { "MMAP2", ITEMS(THREAD, RANGE,
		IF(MISC_MMAP_BUILD_ID, LEAF(NUMBER, 1, "build_id_size"), SKIP(3), LEAF(BYTES, 20, "build_id")),
		UNLESS(MISC_MMAP_BUILD_ID, U32("maj"), U32("min"), U64("ino"), U64("ino_generation")),
		U32("prot"), U32("flags"), C_STRING(PATH, "filename")) },
	[RECORD_AUX] = { "AUX", ITEMS(U64("aux_offset"), U64("aux_size"), HEX("flags")) },
	[RECORD_ITRACE_START] = { "ITRACE_START", ITEMS(THREAD) },
	[RECORD_LOST_SAMPLES] = { "LOST_SAMPLES", ITEMS(U64("lost")) },
	[RECORD_SWITCH] = { "SWITCH", NULL },
	[RECORD_SWITCH_CPU_WIDE] = { "SWITCH_CPU_WIDE", ITEMS(PID("next_prev_pid"), PID("next_prev_tid")) },
	[RECORD_NAMESPACES] = { "NAMESPACES", ITEMS(THREAD, LIST(8, "namespaces", U64("dev"), U64("ino"))) },
	[RECORD_KSYMBOL] = { "KSYMBOL", ITEMS(ADDRESS("addr"), U32("len"), U16("kind"), U16("flags"), C_STRING(NAME, "name")) },
	[RECORD_BPF_EVENT] = { "BPF_EVENT", ITEMS(U16("kind"), U16("flags"), U32("program"), LEAF(BYTES, 8, "tag")) },
	[RECORD_CGROUP] = { "CGROUP", ITEMS(U64("cgroup"), C_STRING(PATH, "path")) },
	[RECORD_TEXT_POKE] = { "TEXT_POKE", ITEMS(ADDRESS("addr"), U16("old_len"), U16("new_len")) },
	[RECORD_AUX_OUTPUT_HW_ID] = { "AUX_OUTPUT_HW_ID", ITEMS(U64("hw_id")) },
	[RECORD_CALLCHAIN_DEFERRED] = { "CALLCHAIN_DEFERRED", ITEMS(HEX("cookie"), LIST(8, "ips", HEX(""))) },

	[RECORD_ATTR] = { "ATTR", NULL },
	[RECORD_EVENT_TYPE] = { "EVENT_TYPE", ITEMS(U64("config")) },
	[RECORD_TRACING_DATA] = { "TRACING_DATA", ITEMS(U32("size")) },
	[RECORD_BUILD_ID] = { "BUILD_ID", ITEMS(LEAF(SIGNED, 4, "machine"), LEAF(BYTES, 20, "build_id"), SKIP(4), C_STRING(PATH, "filename")) },
	[RECORD_FINISHED_ROUND] = { "FINISHED_ROUND", NULL },
	[RECORD_ID_INDEX] = { "ID_INDEX", ITEMS(
		LIST(8, "entries", ID("id"), U64("idx"), LEAF(SIGNED, 8, "cpu"), LEAF(PID, 8, "tid")),
		OPTIONAL(REPEAT("guests", LEAF(SIGNED, 8, "machine"), LEAF(SIGNED, 8, "vcpu")))) },
	[RECORD_AUXTRACE_INFO] = { "AUXTRACE_INFO", ITEMS(U32("kind"), SKIP(4)) },
	[RECORD_AUXTRACE] = { "AUXTRACE", ITEMS(U64("size"), U64("offset"), HEX("reference"), U32("idx"), PID("tid"), LEAF(SIGNED, 4, "cpu")) },
	[RECORD_AUXTRACE_ERROR] = { "AUXTRACE_ERROR", ITEMS(U32("kind"), U32("code"), LEAF(SIGNED, 4, "cpu"), THREAD, LEAF(COUNT, 4, NULL), HEX("ip"),
		CASE(1, TIME), CASE(2, TIME), C_STRING(TEXT, "message")) },
	[RECORD_THREAD_MAP] = { "THREAD_MAP", ITEMS(LIST(8, "threads", LEAF(PID, 8, "pid"), LEAF(THREAD_NAME, 16, "comm"))) },
	[RECORD_CPU_MAP] = { "CPU_MAP", ITEMS(CPUS) },
	[RECORD_STAT_CONFIG] = { "STAT_CONFIG", ITEMS(LIST(8, "terms", U64("tag"), U64("value"))) },
	[RECORD_STAT] = { "STAT", ITEMS(ID("id"), LEAF(SIGNED, 4, "cpu"), U32("thread"), U64("val"), U64("ena"), U64("run")) },
	[RECORD_STAT_ROUND] = { "STAT_ROUND", ITEMS(U64("final"), U64("time")) },
	[RECORD_EVENT_UPDATE] = { "EVENT_UPDATE", ITEMS(LEAF(COUNT, 8, "kind"), ID("id"),
		CASE(0, C_STRING(TEXT, "unit")), CASE(1, LEAF(REAL, 8, "scale")), CASE(2, C_STRING(NAME, "name")), CASE(3, CPUS)) },
	[RECORD_TIME_CONV] = { "TIME_CONV", ITEMS(U64("time_shift"), U64("time_mult"), U64("time_zero"),
		OPTIONAL(U64("time_cycles"), HEX("time_mask"), LEAF(NUMBER, 1, "cap_user_time_zero"), LEAF(NUMBER, 1, "cap_user_time_short"))) },
	[RECORD_FEATURE] = { "FEATURE", ITEMS(U64("feature")) },
	[RECORD_COMPRESSED] = { "COMPRESSED", NULL },
	[RECORD_FINISHED_INIT] = { "FINISHED_INIT", NULL },
	[RECORD_COMPRESSED2] = { "COMPRESSED2", ITEMS(LEAF(COUNT, 8, "size"), SKIP(0)) },
	[RECORD_BPF_METADATA] = { "BPF_METADATA", ITEMS(LEAF(NAME, 512, "name"), LIST(8, "entries", LEAF(NAME, 64, "key"), LEAF(NAME, 256, "value"))) },
	[RECORD_SCHEDSTAT_CPU] = { "SCHEDSTAT_CPU", SCHEDSTAT },
	[RECORD_SCHEDSTAT_DOMAIN] = { "SCHEDSTAT_DOMAIN", SCHEDSTAT },
};

static const struct layout features[] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA", NULL },
	[FEATURE_BUILD_ID] = { "BUILD_ID", NULL },
	[FEATURE_HOSTNAME] = { "HOSTNAME", ITEMS(NAME_STRING("hostname")) },
	[FEATURE_OSRELEASE] = { "OSRELEASE", ITEMS(STRING("release")) },
	[FEATURE_VERSION] = { "VERSION", ITEMS(STRING("version")) },
	[FEATURE_ARCH] = { "ARCH", ITEMS(STRING("arch")) },
	[FEATURE_NRCPUS] = { "NRCPUS", ITEMS(U32("available"), U32("online")) },
	[FEATURE_CPUDESC] = { "CPUDESC", ITEMS(STRING("cpudesc")) },
	[FEATURE_CPUID] = { "CPUID", ITEMS(STRING("cpuid")) },
	[FEATURE_TOTAL_MEM] = { "TOTAL_MEM", ITEMS(U64("kilobytes")) },
	[FEATURE_CMDLINE] = { "CMDLINE", ITEMS(LIST(4, "arguments", NAME_STRING(""))) },
	[FEATURE_EVENT_DESC] = { "EVENT_DESC", NULL },
	[FEATURE_CPU_TOPOLOGY] = { "CPU_TOPOLOGY", ITEMS(LIST(4, "sockets", STRING("")), LIST(4, "cores", STRING(""))) },
	[FEATURE_NUMA_TOPOLOGY] = { "NUMA_TOPOLOGY", ITEMS(LIST(4, "nodes", U32("node"), U64("total"), U64("free"), STRING("cpus"))) },
	[FEATURE_BRANCH_STACK] = { "BRANCH_STACK", NULL },
	[FEATURE_PMU_MAPPINGS] = { "PMU_MAPPINGS", ITEMS(LIST(4, "pmus", U32("pmu"), STRING("name"))) },
	[FEATURE_GROUP_DESC] = { "GROUP_DESC", ITEMS(LIST(4, "groups", NAME_STRING("name"), U32("leader"), U32("members"))) },
	[FEATURE_AUXTRACE] = { "AUXTRACE", NULL },
	[FEATURE_STAT] = { "STAT", NULL },
	[FEATURE_CACHE] = { "CACHE", ITEMS(U32("version"), LIST(4, "caches", U32("level"), U32("line_size"), U32("sets"), U32("ways"),
		STRING("kind"), STRING("size"), STRING("cpus"))) },
	[FEATURE_SAMPLE_TIME] = { "SAMPLE_TIME", ITEMS(U64("first"), U64("last")) },
	[FEATURE_MEM_TOPOLOGY] = { "MEM_TOPOLOGY", ITEMS(U64("version"), U64("block_size"), U64("nodes")) },
	[FEATURE_CLOCKID] = { "CLOCKID", ITEMS(U64("resolution")) },
	[FEATURE_DIR_FORMAT] = { "DIR_FORMAT", ITEMS(U64("version")) },
	[FEATURE_BPF_PROG_INFO] = { "BPF_PROG_INFO", NULL },
	[FEATURE_BPF_BTF] = { "BPF_BTF", NULL },
	[FEATURE_COMPRESSED] = { "COMPRESSED", ITEMS(U32("version"), U32("method"), U32("level"), U32("ratio"), U32("mmap_len")) },
	[FEATURE_CPU_PMU_CAPS] = { "CPU_PMU_CAPS", ITEMS(CAPS) },
	[FEATURE_CLOCK_DATA] = { "CLOCK_DATA", ITEMS(U32("version"), U32("clockid"), U64("wall_ns"), U64("clock_ns")) },
	[FEATURE_HYBRID_TOPOLOGY] = { "HYBRID_TOPOLOGY", ITEMS(LIST(4, "pmus", STRING("name"), STRING("cpus"))) },
	[FEATURE_PMU_CAPS] = { "PMU_CAPS", ITEMS(LIST(4, "pmus", CAPS, STRING("name"))) },
	[FEATURE_CPU_DOMAIN_INFO] = { "CPU_DOMAIN_INFO", NULL },
	[FEATURE_E_MACHINE] = { "E_MACHINE", ITEMS(U32("e_machine"), OPTIONAL(U32("e_flags"))) },
	[FEATURE_CLN_SIZE] = { "CLN_SIZE", ITEMS(U32("size")) },

	[FEATURE_SIMPLEPERF_FILE] = { "SIMPLEPERF_FILE", NULL },
	[FEATURE_SIMPLEPERF_META_INFO] = { "SIMPLEPERF_META_INFO", NULL },
	[FEATURE_SIMPLEPERF_DEBUG_UNWIND] = { "SIMPLEPERF_DEBUG_UNWIND", NULL },
	[FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE] = { "SIMPLEPERF_DEBUG_UNWIND_FILE", NULL },
	[FEATURE_SIMPLEPERF_FILE2] = { "SIMPLEPERF_FILE2", NULL },
	[FEATURE_SIMPLEPERF_ETM_BRANCH_LIST] = { "SIMPLEPERF_ETM_BRANCH_LIST", NULL },
	[FEATURE_SIMPLEPERF_INIT_MAP] = { "SIMPLEPERF_INIT_MAP", NULL },
	[FEATURE_HIPERF_SYMBOLS] = { "HIPERF_SYMBOLS", NULL },
	[FEATURE_HIPERF_WORKLOAD] = { "HIPERF_WORKLOAD", NULL },
	[FEATURE_HIPERF_RECORD_TIME] = { "HIPERF_RECORD_TIME", NULL },
	[FEATURE_HIPERF_CPU_OFF] = { "HIPERF_CPU_OFF", NULL },
	[FEATURE_HIPERF_DEVHOST] = { "HIPERF_DEVHOST", NULL },
	[FEATURE_HIPERF_STACK_TABLE] = { "HIPERF_STACK_TABLE", NULL },
};

static const struct item *const attr_items = ITEMS(
	U32("pmu"), U32("size"), HEX("config"), U64("sample_period"), HEX("sample_type"),
	HEX("read_format"), HEX("flags"), U32(NULL), U32(NULL), U64(NULL), U64(NULL),
	U64(NULL), U64(NULL), U32(NULL), U32(NULL), U64(NULL), U32(NULL), U16(NULL), U16(NULL),
	U32(NULL), U32(NULL), U64(NULL), U64(NULL), U64(NULL),
	U16(NULL), U16(NULL), U32(NULL), U64(NULL), U64(NULL), U32(NULL), U32(NULL));
/* clang-format on */

struct walk {
	struct cursor cursor;
	uint32_t flags;
	struct layout_visitor *visitor;
	size_t word_size;
};

static void walk_items(struct walk *walk, const struct item *items, uint64_t count);

static void walk_list(struct walk *walk, const struct item *list, uint64_t count)
{
	struct layout_visitor *visitor = walk->visitor;
	bool announce = visitor && visitor->list;

	if (announce)
		visitor->list(visitor, list, true);
	for (; count && !walk->cursor.overrun; count--) {
		if (announce)
			visitor->element(visitor, list, true);
		walk_items(walk, list->inner, 0);
		if (announce)
			visitor->element(visitor, list, false);
	}
	if (announce)
		visitor->list(visitor, list, false);
}

static bool applies(const struct walk *walk, const struct item *item, uint64_t count)
{
	struct walk trial = { .cursor = walk->cursor, .flags = walk->flags };

	switch (item->kind) {
	case ITEM_CASE:
		return count == item->size;
	case ITEM_IF:
		return walk->flags & item->size;
	case ITEM_UNLESS:
		return !(walk->flags & item->size);
	default:
		walk_items(&trial, item->inner, count);
		return !trial.cursor.overrun;
	}
}

/* Gives the count that holds after the item. */
static uint64_t walk_leaf(struct walk *walk, const struct item *item, uint64_t count)
{
	uint64_t size = item->size ? item->size : count;
	struct bytes bytes;

	if (item->size == UP_TO_NUL)
		size = bytes_before_nul(walk->cursor.rest).size + 1;
	else if (item->kind == ITEM_MASK_WORD)
		size = walk->word_size;
	bytes = cursor_take(&walk->cursor, size);
	if (walk->cursor.overrun)
		return 0;
	if (walk->visitor)
		walk->visitor->value(walk->visitor, item, bytes);
	if (item->kind == ITEM_WORD_SIZE) {
		walk->word_size = load16(bytes.data) == 4 ? 4 : 8;
		cursor_take(&walk->cursor, walk->word_size - 4);
	}
	return item->kind == ITEM_COUNT ? load(bytes.data, bytes.size) : count;
}

static void walk_items(struct walk *walk, const struct item *items, uint64_t count)
{
	for (const struct item *item = items; item && item->kind && !walk->cursor.overrun; item++) {
		if (item->kind == ITEM_LIST)
			walk_list(walk, item, count);
		else if (!item->inner)
			count = walk_leaf(walk, item, count);
		else if (applies(walk, item, count))
			walk_items(walk, item->inner, count);
	}
}

static bool walk_all(const struct item *items, struct bytes bytes, uint32_t flags,
                     struct layout_visitor *visitor)
{
	struct walk walk = { .cursor.rest = bytes, .flags = flags, .visitor = visitor };

	walk_items(&walk, items, 0);
	return !walk.cursor.overrun;
}

bool record_walk(const uint8_t *record, size_t body_end, uint64_t read_format,
                 struct layout_visitor *visitor)
{
	return walk_all(records[record_type(record)].items,
	                bytes_from(bytes_at(record, body_end), RECORD_HEADER_SIZE),
	                record_misc(record) | FORMAT(read_format), visitor);
}

struct item_finder {
	struct layout_visitor visitor;
	const char *name;
	struct bytes found;
};

static void find_item(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	struct item_finder *finder = (struct item_finder *)visitor;

	if (!finder->found.data && item->name && !strcmp(item->name, finder->name))
		finder->found = bytes;
}

struct bytes record_item(const uint8_t *record, const char *name)
{
	struct item_finder finder = { .visitor.value = find_item, .name = name };

	record_walk(record, record_size(record), 0, &finder.visitor);
	return finder.found;
}

uint64_t record_number(const uint8_t *record, const char *name)
{
	struct bytes item = record_item(record, name);

	return item.size ? load(item.data, MIN(item.size, 8)) : 0;
}

bool feature_has_layout(uint64_t feature)
{
	return feature < COUNT_OF(features) && features[feature].items;
}

bool feature_walk(uint64_t feature, struct bytes body, struct layout_visitor *visitor)
{
	return !feature_has_layout(feature) || walk_all(features[feature].items, body, 0, visitor);
}

void attr_walk(struct bytes attr, struct layout_visitor *visitor)
{
	walk_all(attr_items, attr, 0, visitor);
}

const char *record_type_name(uint32_t type)
{
	return type < RECORD_TYPE_LIMIT ? records[type].name : NULL;
}

uint32_t record_type_named(const char *name)
{
	static const char *const prefixes[] = { "PERF_RECORD_", "HEADER_" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncasecmp(name, prefixes[i], strlen(prefixes[i])))
			name += strlen(prefixes[i]);
	for (uint32_t type = 1; type < RECORD_TYPE_LIMIT; type++)
		if (records[type].name && !strcasecmp(name, records[type].name))
			return type;
	return 0;
}

const char *feature_name(uint64_t feature)
{
	return feature < COUNT_OF(features) ? features[feature].name : NULL;
}
