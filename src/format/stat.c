#include "format/stat.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "format/layout.h"

#include <ctype.h>

enum { TERM_AGGREGATION, TERM_INTERVAL, TERM_SCALE, TERM_CACHE_LEVEL };
enum { AGGREGATE_NONE, AGGREGATE_ALL };
enum { CPUS_LIST };

struct stat_value stat_parse(const uint8_t *record)
{
	struct stat_value value;

	memcpy(&value, record + RECORD_HEADER_SIZE, sizeof(value));
	return value;
}

const uint8_t *stat_build(struct buffer *out, const struct stat_value *value)
{
	size_t start = record_begin(out, RECORD_STAT, 0);

	buffer_add(out, BYTES_OF(*value));
	return record_end(out, start);
}

void stat_round_add(struct buffer *out, bool final, uint64_t elapsed, const uint8_t *config)
{
	size_t start = record_begin(out, RECORD_STAT_ROUND, 0);

	buffer_add_u64(out, final);
	buffer_add_u64(out, elapsed);
	record_end(out, start);
	if (!final && config)
		buffer_add(out, record_bytes(config));
}

static size_t term_offset(const uint8_t *record, uint64_t tag)
{
	for (size_t i = 0; i < load64(record + 8); i++)
		if (load64(record + 16 + 16 * i) == tag)
			return 24 + 16 * i;
	return 0;
}

static void set_term(uint8_t *record, uint64_t tag, uint64_t value)
{
	if (term_offset(record, tag))
		store(record + term_offset(record, tag), 8, value);
}

uint64_t stat_config_interval(const uint8_t *record)
{
	size_t offset = term_offset(record, TERM_INTERVAL);

	return offset ? load32(record + offset) * (uint64_t)NS_PER_MILLISECOND : 0;
}

/* Rounded up, since perf prints intervals only if this is not zero. */
void stat_config_set_interval(uint8_t *record, uint64_t interval)
{
	set_term(record, TERM_INTERVAL,
	         MIN(interval / NS_PER_MILLISECOND + (interval % NS_PER_MILLISECOND != 0),
	             INT32_MAX));
}

void stat_config_set_per_cpu(uint8_t *record)
{
	set_term(record, TERM_AGGREGATION, AGGREGATE_NONE);
}

const uint8_t *stat_config_build(struct buffer *out, bool per_cpu, uint64_t interval)
{
	const uint64_t terms[][2] = {
		{ TERM_AGGREGATION, per_cpu ? AGGREGATE_NONE : AGGREGATE_ALL },
		{ TERM_INTERVAL, 0 },
		{ TERM_SCALE, 1 },
	};
	size_t start = record_begin(out, RECORD_STAT_CONFIG, 0);

	buffer_add_u64(out, COUNT_OF(terms));
	buffer_add(out, BYTES_OF(terms));
	stat_config_set_interval(out->data + start, interval);
	return record_end(out, start);
}

static bool is_from_6_5_to_6_8(struct bytes version)
{
	return version.size >= 3 && bytes_start_with(version, bytes_of_string("6.")) &&
	       version.data[2] >= '5' && version.data[2] <= '8';
}

/*
 * perf 6.5 put "cache" into the list of aggregations, and 6.9 "cluster":
 *
 *                4        5       6       7       8       9
 *   6.1          core     thread  -       node
 *   6.5 to 6.8   cache    core    thread  -       node
 *   later        cluster  cache   core    thread  -       node
 *
 * A pipe does not name its perf, but only threads are counted on any CPU. What 6.1 lacks, or
 * what stays in doubt, is shown per CPU.
 */
static uint64_t old_aggregation(uint64_t number, struct stat_origin origin)
{
	enum { OLD_CORE = 4, OLD_THREAD = 5, OLD_NODE = 7 };

	switch (number) {
	case 4:
		return AGGREGATE_NONE;
	case 5:
		return is_from_6_5_to_6_8(origin.version) ? OLD_CORE : AGGREGATE_NONE;
	case 6:
		return origin.on_any_cpu ? OLD_THREAD : OLD_CORE;
	case 7:
		return OLD_THREAD;
	case 8:
	case 9:
		return OLD_NODE;
	default:
		return number;
	}
}

void stat_config_downgrade(const uint8_t *record, struct stat_origin origin, struct buffer *out)
{
	size_t start = record_begin(out, RECORD_STAT_CONFIG, 0);
	size_t count = load64(record + 8);
	bool renumbered = term_offset(record, TERM_CACHE_LEVEL); /* which came in 6.5 */

	buffer_add_u64(out, 0);
	for (size_t i = 0; i < count; i++) {
		uint64_t tag = load64(record + 16 + 16 * i);
		uint64_t value = load64(record + 24 + 16 * i);

		if (tag > TERM_SCALE)
			continue;
		buffer_add_u64(out, tag);
		if (tag == TERM_AGGREGATION && renumbered)
			value = old_aggregation(value, origin);
		buffer_add_u64(out, value);
	}
	store(out->data + start + 8, 8, (out->size - start) / 16 - 1);
	record_end(out, start);
}

static bool is_from_before_6_5(struct bytes version)
{
	if (version.size < 3 || version.data[1] != '.')
		return version.size < 3;
	return version.data[0] < '6' || (version.data[0] == '6' && version.data[2] < '5' &&
	                                 (version.size == 3 || !isdigit(version.data[3])));
}

/* See old_aggregation(). The cache level tells whoever reads it later that the number is new. */
void stat_config_set_per_thread(struct buffer *config, struct bytes perf_version)
{
	if (!term_offset(config->data, TERM_CACHE_LEVEL) && is_from_before_6_5(perf_version)) {
		set_term(config->data, TERM_AGGREGATION, 5);
		return;
	}
	set_term(config->data, TERM_AGGREGATION, is_from_6_5_to_6_8(perf_version) ? 6 : 7);
	if (term_offset(config->data, TERM_CACHE_LEVEL) || config->size + 16 > RECORD_ALIGNED_MAX)
		return;
	config->size = 16 + 16 * load64(config->data + 8);
	buffer_add_u64(config, TERM_CACHE_LEVEL);
	buffer_add_u64(config, 0);
	store(config->data + 8, 8, config->size / 16 - 1);
	record_end(config, 0);
}

const uint8_t *thread_map_build(struct buffer *out, const struct thread_list *list)
{
	static const struct thread_map_entry any = { .tid = UINT64_MAX };
	size_t start = record_begin(out, RECORD_THREAD_MAP, 0);

	buffer_add_u64(out, MAX(list->count, 1));
	buffer_add(out, list->count ? bytes_at(list->threads, list->count * sizeof(any))
	                            : BYTES_OF(any));
	return record_end(out, start);
}

static void add_cpu(struct cpu_list *list, uint64_t cpu)
{
	if (cpu < CPU_COUNT_MAX && list->count < CPU_COUNT_MAX)
		*APPEND(list->cpus, list->count) = (uint32_t)cpu;
}

struct cpu_lister {
	struct layout_visitor visitor;
	struct cpu_list list;
	uint64_t next; /* the CPU of a mask's next bit, or the first of a range */
};

static void list_cpus(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	struct cpu_lister *lister = (struct cpu_lister *)visitor;
	const char *name = item->name ? item->name : "";
	uint64_t value = load(bytes.data, bytes.size);

	if (item->kind == ITEM_SIGNED) {
		add_cpu(&lister->list, value);
	} else if (item->kind == ITEM_MASK_WORD) {
		for (size_t bit = 0; bit < 8 * bytes.size; bit++, lister->next++)
			if (value >> bit & 1)
				add_cpu(&lister->list, lister->next);
	} else if (!strcmp(name, "first")) {
		lister->next = value;
	} else if (!strcmp(name, "last")) {
		while (lister->next <= value)
			add_cpu(&lister->list, lister->next++);
	}
}

struct cpu_list cpu_map_parse(const uint8_t *record)
{
	struct cpu_lister lister = { .visitor.value = list_cpus };

	if (record)
		record_walk(record, record_size(record), 0, &lister.visitor);
	return lister.list;
}

const uint8_t *cpu_map_build(struct buffer *out, const struct cpu_list *list)
{
	size_t start = record_begin(out, RECORD_CPU_MAP, 0);

	buffer_add_number(out, 2, CPUS_LIST);
	buffer_add_number(out, 2, MAX(list->count, 1));
	for (size_t i = 0; i < list->count; i++)
		buffer_add_number(out, 2, list->cpus[i]);
	if (!list->count)
		buffer_add_number(out, 2, UINT16_MAX);
	return record_end(out, start);
}
