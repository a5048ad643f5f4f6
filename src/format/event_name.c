#include "format/event_name.h"

#include "base/memory.h"
#include "format/feature.h"

#include <inttypes.h>

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",        "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static void add_cache_name(struct buffer *name, uint32_t config)
{
	static const char *const caches[] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char *const operations[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	uint32_t cache = config & 0xff;
	uint32_t operation = config >> 8 & 0xff;
	uint32_t missed = config >> 16 & 0xff;

	if (cache < COUNT_OF(caches) && operation < COUNT_OF(operations) && missed < 2)
		buffer_printf(name, "%s-%s", caches[cache], operations[operation][missed]);
	else
		buffer_printf(name, "unknown-cache-0x%x", config);
}

static void add_generic_name(struct buffer *name, const struct attr *attr)
{
	uint32_t config = (uint32_t)attr->config;

	if (attr->type == PMU_CACHE)
		add_cache_name(name, config);
	else
		buffer_add_string(name, config < COUNT_OF(hardware_names) ? hardware_names[config]
		                                                          : "unknown-hardware");
}

static void add_if_counted(struct buffer *name, uint64_t flags, uint64_t excluded, char letter)
{
	if (!(flags & excluded))
		buffer_add_char(name, letter);
}

static void add_modifiers(struct buffer *name, uint64_t flags)
{
	bool restricted = flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HV);
	size_t precision = (flags & ATTR_PRECISE) >> 15;
	bool without_guest = flags & ATTR_EXCLUDE_GUEST;
	size_t bare = name->size;

	if (buffer_string(name)[bare - 1] != '/')
		buffer_add_char(name, ':');
	if (restricted) {
		add_if_counted(name, flags, ATTR_EXCLUDE_KERNEL, 'k');
		add_if_counted(name, flags, ATTR_EXCLUDE_USER, 'u');
		add_if_counted(name, flags, ATTR_EXCLUDE_HV, 'h');
	}
	buffer_add(name, bytes_at("ppp", precision));
	/* perf spells host and guest out where they are not what the other letters imply to it. */
	if (flags & ATTR_EXCLUDE_HOST || without_guest == (restricted || precision)) {
		add_if_counted(name, flags, ATTR_EXCLUDE_HOST, 'H');
		add_if_counted(name, flags, ATTR_EXCLUDE_GUEST, 'G');
	}
	if (name->data[name->size - 1] == ':')
		name->size = bare;
}

static void add_other_pmu_name(struct buffer *name, const struct attr *attr, struct bytes pmu)
{
	if (pmu.size)
		buffer_add(name, pmu);
	else
		buffer_printf(name, "pmu%u", attr->type);
	buffer_printf(name, "/config=0x%" PRIx64, attr->config);
	if (attr->config1)
		buffer_printf(name, ",config1=0x%" PRIx64, attr->config1);
	if (attr->config2)
		buffer_printf(name, ",config2=0x%" PRIx64, attr->config2);
	buffer_add_char(name, '/');
}

static char *tracepoint_name(const struct tracing *tracing, uint64_t id)
{
	const struct tracepoint *tracepoint = tracing_find(tracing, id);

	if (!tracepoint)
		return format_string("unknown:tracepoint_%" PRIu64, id);
	return format_string("%s:%.*s", tracepoint->system, (int)tracepoint->name.size,
	                     tracepoint->name.data);
}

char *event_name_derive(const struct attr *attr, const struct tracing *tracing,
                        struct bytes pmu_mappings)
{
	struct buffer name = { 0 };
	struct bytes core;

	switch (attr->type) {
	case PMU_TRACEPOINT:
		return tracepoint_name(tracing, attr->config);
	case PMU_HARDWARE:
	case PMU_CACHE:
		core = pmu_name(pmu_mappings, (uint32_t)(attr->config >> 32));
		if (attr->config >> 32)
			buffer_printf(&name, "%.*s/", core.size ? (int)core.size : 3,
			              core.size ? (const char *)core.data : "cpu");
		add_generic_name(&name, attr);
		buffer_add_string(&name, attr->config >> 32 ? "/" : "");
		break;
	case PMU_SOFTWARE:
		buffer_add_string(&name, attr->config < COUNT_OF(software_names)
		                                 ? software_names[attr->config]
		                                 : "unknown-software");
		break;
	case PMU_RAW:
		buffer_printf(&name, "raw 0x%" PRIx64, attr->config);
		break;
	case PMU_BREAKPOINT:
		buffer_printf(&name, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
		              attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
		              attr->bp_type & 4 ? "x" : "");
		break;
	default:
		add_other_pmu_name(&name, attr, pmu_name(pmu_mappings, attr->type));
		break;
	}
	add_modifiers(&name, attr->flags);
	return buffer_string(&name);
}
