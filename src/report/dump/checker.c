#include "report/dump/checker.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "format/layout.h"
#include "format/stat.h"
#include "stream/descriptors.h"
#include "stream/group_watch.h"
#include "stream/sweeps.h"

#include <inttypes.h>

struct checker {
	struct stage stage;
	const char *name;
	struct sweeps sweeps;
	struct group_watch groups;
	uint64_t seen[RECORD_TYPE_LIMIT];
	uint64_t threads; /* in THREAD_MAP */
};

#define complain(checker, format, ...) fail("%s: " format, (checker)->name, ##__VA_ARGS__)

static int describe(struct stage *stage, const struct preamble *before)
{
	(void)before;
	group_watch_describe(&((struct checker *)stage)->groups, stage->in);
	if (preamble_feature(stage->in, FEATURE_BRANCH_STACK).data &&
	    !descriptors_fit_branch_table(stage->in))
		return complain(
			(struct checker *)stage,
			"it is marked as a recording of branches, and is none, so perf report "
			"shows the wrong table; `perf-cat -o FILE` mends that");
	FOR_EACH_EVENT(event, stage->in)
		for (size_t at = 0; at < event->ids.size; at += 8)
			if (id_owner(stage->in, load64(event->ids.data + at)) != event)
				return complain((struct checker *)stage,
				                "two events list the id %" PRIu64
				                ", so perf credits all to the later one",
				                load64(event->ids.data + at));
	return 0;
}

static inline int check_time(struct checker *checker, const uint8_t *record)
{
	uint64_t time = record_time(checker->stage.in, record);
	const char *type = NULL;

	sweeps_see(&checker->sweeps, time);
	if (!is_real_time(time) || time >= checker->sweeps.bound)
		return 0;
	type = record_type_name(record_type(record));
	return complain(checker,
	                "broken time order: after FINISHED_ROUND %" PRIu64
	                " a %s has the time %" PRIu64
	                ", though perf has acted on all up to %" PRIu64,
	                checker->seen[RECORD_FINISHED_ROUND], type ? type : "record", time,
	                checker->sweeps.bound);
}

static int check_readings(struct checker *checker, const struct sample_plan *plan,
                          const uint8_t *sample)
{
	uint64_t format = plan->read_format;

	for (size_t i = 0;
	     format & READ_ID && i < readings_count(format, sample + plan->fixed_size); i++) {
		uint64_t id = load64(sample + reading_locate(format, i, plan->fixed_size).id);

		if (!id_owner(checker->stage.in, id))
			return complain(checker,
			                "a sample reads a counter with the unknown id %" PRIu64,
			                id);
	}
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct checker *checker = (struct checker *)stage;

	checker->seen[RECORD_SAMPLE]++;
	group_watch_samples(&checker->groups, stage->in, samples);
	FOR_EACH_RECORD(sample, samples) {
		const struct sample_plan *plan = &sample_event(stage->in, sample)->plan;

		if (check_time(checker, sample) ||
		    (plan_has(plan, PART_READ) && check_readings(checker, plan, sample)))
			return -1;
	}
	return 0;
}

static int check_stat(struct checker *checker, const uint8_t *record)
{
	static const uint8_t required[] = { RECORD_THREAD_MAP, RECORD_CPU_MAP, RECORD_STAT_CONFIG };

	for (size_t i = 0; i < COUNT_OF(required); i++)
		if (!checker->seen[required[i]])
			return complain(checker, "counts come without a %s before them",
			                record_type_name(required[i]));
	if (stat_parse(record).key.thread >= checker->threads)
		return complain(checker, "a STAT is for a thread that THREAD_MAP does not list");
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct checker *checker = (struct checker *)stage;
	uint32_t type = record_type(record);

	checker->seen[type]++;
	if (!record_type_name(type))
		return complain(checker,
		                "a record has the unknown type %u, at which perf gives up; "
		                "`perf-cat --compat` drops it",
		                type);
	if (type == RECORD_FINISHED_ROUND)
		sweeps_mark(&checker->sweeps);
	else if (type == RECORD_THREAD_MAP)
		checker->threads = load64(record + RECORD_HEADER_SIZE);
	return type == RECORD_STAT ? check_stat(checker, record) : check_time(checker, record);
}

/* Where all events are tracepoints, perf report sorts the samples by their fields. */
static bool lacks_tracepoint_fields(const struct preamble *preamble)
{
	bool lacks = false;

	FOR_EACH_EVENT(event, preamble) {
		if (event->attr.type != PMU_TRACEPOINT)
			return false;
		lacks |= event->attr.sample_type && !plan_has(&event->plan, PART_RAW);
	}
	return lacks;
}

static int finish(struct stage *stage)
{
	struct checker *checker = (struct checker *)stage;

	if (checker->seen[RECORD_SAMPLE] && lacks_tracepoint_fields(stage->in))
		return complain(checker, "perf report crashes on tracepoints without their fields; "
		                         "`perf-filter --strip raw` makes them plain events");
	/* `perf stat record -I` itself ends with counts that no round follows. */
	if (checker->seen[RECORD_STAT] && !checker->seen[RECORD_STAT_ROUND])
		return complain(checker, "the counts have no STAT_ROUND, so perf does not show "
		                         "them; perf-synth-round adds it");
	FOR_EACH_EVENT(event, stage->in)
		if (group_is_hidden(&checker->groups, event))
			return complain(
				checker,
				"perf report shows nothing for the group of %s, which has no "
				"samples itself; `perf-filter -e '*'` dissolves the group",
				event->name);
	return 0;
}

static void release(struct stage *stage)
{
	group_watch_free(&((struct checker *)stage)->groups);
}

struct stage *checker_new(const char *input_name)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .finish = finish,
		                              .release = release };
	struct checker *checker = stage_new(&ops, sizeof(*checker), NULL);

	checker->name = input_name;
	return &checker->stage;
}
