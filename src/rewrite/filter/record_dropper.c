#include "rewrite/filter/record_dropper.h"

#include "base/memory.h"
#include "base/parse.h"
#include "format/layout.h"
#include "stream/descriptors.h"

#include <ctype.h>

enum when_needed { ALWAYS, FOR_COUNTS, FOR_TRACE };

static const struct {
	uint8_t type;
	enum when_needed when;
	const char *why;
} needed[] = {
	{ RECORD_SAMPLE, ALWAYS, "select samples with the other options" },
	{ RECORD_ATTR, ALWAYS, "it says what the samples are" },
	{ RECORD_TRACING_DATA, ALWAYS, "perf cannot read tracepoints without it" },
	{ RECORD_MMAP, ALWAYS, "samples would lose their symbols" },
	{ RECORD_MMAP2, ALWAYS, "samples would lose their symbols" },
	{ RECORD_COMM, ALWAYS, "threads would lose their names" },
	{ RECORD_FORK, ALWAYS, "children would lose their names and maps" },
	{ RECORD_CALLCHAIN_DEFERRED, ALWAYS,
	  "samples would lose their user frames; --compat folds those in" },
	{ RECORD_THREAD_MAP, FOR_COUNTS, NULL },
	{ RECORD_CPU_MAP, FOR_COUNTS, NULL },
	{ RECORD_STAT_CONFIG, FOR_COUNTS, NULL },
	{ RECORD_STAT, FOR_COUNTS, NULL },
	{ RECORD_STAT_ROUND, FOR_COUNTS, NULL },
	{ RECORD_AUX, FOR_TRACE, NULL },
	{ RECORD_ITRACE_START, FOR_TRACE, NULL },
	{ RECORD_SWITCH, FOR_TRACE, NULL },
	{ RECORD_SWITCH_CPU_WIDE, FOR_TRACE, NULL },
	{ RECORD_TIME_CONV, FOR_TRACE, NULL },
	{ RECORD_ID_INDEX, FOR_TRACE, NULL },
	{ RECORD_AUXTRACE_INFO, FOR_TRACE, NULL },
};

struct record_dropper {
	struct stage stage;
	struct record_types types;
};

int record_types_add(void *context, char *name)
{
	int64_t type = record_type_named(name);

	if (!type && (!isdigit((unsigned char)*name) ||
	              parse_integer(name, 1, RECORD_TYPE_LIMIT - 1, &type)))
		return fail(
			"'%s' is no record type; give a name as perf-dump shows it, or a number",
			name);
	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (needed[i].type == type && needed[i].when == ALWAYS)
			return fail("a recording cannot do without %s: %s",
			            record_type_name(needed[i].type), needed[i].why);
	((struct record_types *)context)->has[type] = true;
	return 0;
}

/* Counts go as a whole, and so does a hardware trace. */
static int check_needed(struct record_types *types, const struct preamble *preamble)
{
	bool drops_counts = types->has[RECORD_STAT] && !preamble_only_counts(preamble);
	bool counts = preamble->facts.stat_config && !drops_counts;
	bool trace = preamble->facts.hardware_trace && !types->has[RECORD_AUXTRACE];

	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (types->has[needed[i].type] && (needed[i].when == FOR_COUNTS ? counts : trace))
			return fail("this recording cannot do without %s: its %s",
			            record_type_name(needed[i].type),
			            needed[i].when == FOR_COUNTS ? "counter rounds need it"
			                                         : "hardware trace needs it");
	types->has[RECORD_STAT_CONFIG] |= drops_counts;
	types->has[RECORD_STAT_ROUND] |= drops_counts;
	types->has[RECORD_AUXTRACE_INFO] |= types->has[RECORD_AUXTRACE];
	return 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct record_types *types = &((struct record_dropper *)stage)->types;
	struct preamble *out;

	(void)before;
	if (check_needed(types, stage->in))
		return -1;
	out = preamble_copy(stage->in);
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (types->has[type])
			facts_forget(&out->facts, type);
	while (types->has[RECORD_FEATURE] && out->feature_count) {
		preamble_drop_feature(out, out->features->id);
		out->end_marker = 0;
	}
	/* Names stay, in whichever of their two places is left. */
	FOR_EACH_EVENT(event, out) {
		if (types->has[RECORD_FEATURE]) {
			event->group_size = 0;
			event->announce_name |= event->name_source == NAME_FROM_DESCRIPTOR;
		} else if (types->has[RECORD_EVENT_UPDATE] && event->name_source != NAME_DERIVED &&
		           !preamble_feature(out, FEATURE_EVENT_DESC).data) {
			descriptors_write_names(out);
		}
		if (types->has[RECORD_EVENT_UPDATE]) {
			event->announce_name = false;
			event->name_source = NAME_DERIVED;
		}
	}
	return stage_publish(stage, out);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	return ((struct record_dropper *)stage)->types.has[record_type(record)]
	               ? 0
	               : stage_record(stage->next, record);
}

static int take_payload(struct stage *stage, struct bytes piece)
{
	return ((struct record_dropper *)stage)->types.has[RECORD_AUXTRACE]
	               ? 0
	               : stage_payload(stage->next, piece);
}

struct stage *record_dropper_new(const struct record_types *types, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .payload = take_payload };
	struct record_dropper *dropper = stage_new(&ops, sizeof(*dropper), next);

	dropper->types = *types;
	return &dropper->stage;
}
