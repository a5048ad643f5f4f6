#include "rewrite/scrub/public_preamble.h"

#include "base/memory.h"
#include "format/event_name.h"
#include "query/event_kind.h"
#include "stream/descriptors.h"

#define PUBLIC_PARTS                                                                               \
	(SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | \
	 SAMPLE_CPU | SAMPLE_PERIOD | SAMPLE_READ | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK |       \
	 SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION |             \
	 SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE)

/* Those that perf 6.1 knows. Without ATTR_USE_CLOCKID, no reader takes a time for a date. */
#define PUBLIC_FLAGS ((ATTR_DEFER_CALLCHAIN - 1) & ~ATTR_USE_CLOCKID)

static const char usual_architectures[] =
	" x86_64 i386 i686 aarch64 arm64 armv6l armv7l armv8l ppc ppc64 ppc64le"
	" s390x riscv64 loongarch64 mips mips64 sparc64 ";

static const char made_events[] = " off-cpu wall-clock syscall-time offcpu-time ";

/* The other words hold a breakpoint's address, a probe's path, or whatever a later perf put there.
 */
static struct attr public_attr(const struct event *event)
{
	const struct attr *attr = &event->attr;

	return (struct attr){
		.type = attr->type,
		.config = attr->config,
		.config1 = event_counts_time(event) && attr->config1 <= TIMES_SYSCALLS
		                   ? attr->config1
		                   : 0,
		.period = attr->period,
		.sample_type = attr->sample_type &
		               (PUBLIC_PARTS | (attr->type == PMU_TRACEPOINT ? SAMPLE_RAW : 0)),
		.read_format = attr->read_format & (2 * READ_LOST - 1),
		.flags = attr->flags & PUBLIC_FLAGS,
		.bp_type = attr->bp_type & 7,
		.branch_sample_type = attr->branch_sample_type & (2 * BRANCH_COUNTERS - 1),
	};
}

/* An event is called what perf would call it, unless only its own name says what it is. */
static char *public_name(const struct event *recorded, const struct attr *attr,
                         const struct tracing *tracing, struct stand_ins *stand_ins)
{
	const struct tracepoint *tracepoint =
		attr->type == PMU_TRACEPOINT ? tracing_find(tracing, attr->config) : NULL;

	if (is_listed(made_events, bytes_of_string(recorded->name)))
		return copy_string(recorded->name);
	if (stand_ins_keep(stand_ins, recorded->name) || attr->type >= PMU_BREAKPOINT ||
	    (tracepoint && !strcmp(tracepoint->system, "unknown")))
		return copy_string(stand_in_for(stand_ins, STAND_IN_EVENT, recorded->name)->name);
	return event_name_derive(attr, tracing, bytes_at(NULL, 0));
}

static void add_events(struct preamble *public, const struct preamble *recorded,
                       struct stand_ins *stand_ins, struct public_tracepoint *tracepoints)
{
	struct tracing tracing;

	tracing_parse(buffer_bytes(&recorded->tracing), &tracing);
	FOR_EACH_EVENT(event, recorded)
		if (event->attr.type == PMU_TRACEPOINT)
			public_tracepoint_init(&tracepoints[event->index], event, &tracing,
			                       stand_ins, &public->tracing);
	tracing_free(&tracing);
	tracing_parse(buffer_bytes(&public->tracing), &tracing);
	FOR_EACH_EVENT(event, recorded) {
		struct attr attr = public_attr(event);
		struct event *added =
			preamble_add_event(public, BYTES_OF(attr), buffer_bytes(&event->ids));

		replace_string(&added->name, public_name(event, &attr, &tracing, stand_ins));
		added->name_source = NAME_FROM_UPDATE;
		added->announce_name = true;
		added->group_size = event->group_size;
		replace_string(&added->group_name, copy_string("{anon_group}"));
	}
	tracing_free(&tracing);
}

static void set_text(struct preamble *public, uint64_t feature, const char *text)
{
	struct buffer body = { 0 };

	feature_add_string(&body, text);
	preamble_set_feature(public, feature, buffer_bytes(&body));
	buffer_free(&body);
}

/* The numbers in stat records depend on perf's version. What follows them names its builder. */
static void add_version(struct preamble *public, struct bytes recorded)
{
	char *text = copy_substring((const char *)recorded.data, recorded.size);
	char *end;
	uint8_t major = (uint8_t)strtoul(text, &end, 10);
	uint8_t minor = *end == '.' ? (uint8_t)strtoul(end + 1, NULL, 10) : 0;

	replace_string(&text, format_string("%d.%d", major, minor));
	set_text(public, FEATURE_VERSION, text);
	free(text);
}

static void add_features(struct preamble *public, const struct preamble *recorded)
{
	static const uint64_t without_body[] = { FEATURE_BRANCH_STACK, FEATURE_STAT };
	struct bytes architecture = preamble_text(recorded, FEATURE_ARCH);
	struct bytes cpus = preamble_feature(recorded, FEATURE_NRCPUS);

	/* Without a host name a recording may be taken for this machine's, or for a killed one. */
	set_text(public, FEATURE_HOSTNAME, "scrubbed");
	if (preamble_text(recorded, FEATURE_VERSION).size)
		add_version(public, preamble_text(recorded, FEATURE_VERSION));
	if (is_listed(usual_architectures, architecture)) {
		char *text = copy_substring((const char *)architecture.data, architecture.size);

		set_text(public, FEATURE_ARCH, text);
		free(text);
	}
	if (cpus.size >= 8)
		preamble_set_feature(public, FEATURE_NRCPUS, bytes_at(cpus.data, 8));
	for (size_t i = 0; i < COUNT_OF(without_body); i++)
		if (preamble_feature(recorded, without_body[i]).data)
			preamble_set_feature(public, without_body[i], bytes_at(NULL, 0));
}

struct preamble *public_preamble_new(const struct preamble *recorded, struct stand_ins *stand_ins,
                                     struct public_tracepoint *tracepoints)
{
	struct preamble *public = preamble_new();

	add_events(public, recorded, stand_ins, tracepoints);
	add_features(public, recorded);
	descriptors_write_names(public);
	public->is_copy = true;
	public->origin = recorded->origin;
	/* Later stages only consult these; the records themselves come scrubbed, in their turn. */
	if (recorded->facts.stat_config)
		facts_learn(&public->facts, recorded->facts.stat_config);
	if (recorded->facts.cpu_map)
		facts_learn(&public->facts, recorded->facts.cpu_map);
	return public;
}
