/* perf subtracts each round's totals from the next, so the kept increases are summed anew. */
#include "rewrite/filter/count_selector.h"

#include "base/memory.h"
#include "format/stat.h"
#include "rewrite/event_dropper.h"

struct count_selector {
	struct stage stage;
	const struct request *request;
	uint64_t origin;
	bool *events; /* the chosen; NULL for all */
	size_t event_count;
	int kinds; /* of selection that were given */
	struct counters counters;
	bool configured;
};

/* Whether all that has this property is to go, whatever its others are. */
static bool rules_out(const struct count_selector *selector, bool given, bool chosen)
{
	return given && (selector->request->invert ? chosen && selector->kinds == 1 : !chosen);
}

static bool has_cpu(const struct count_selector *selector, uint32_t cpu)
{
	return !selector->request->cpu_set || set_has_number(selector->request->cpu_set, cpu);
}

static bool rules_out_cpu(const struct count_selector *selector, uint32_t cpu)
{
	return rules_out(selector, selector->request->cpu_set, has_cpu(selector, cpu));
}

static struct cpu_list remaining_cpus(const struct count_selector *selector, const uint8_t *cpu_map)
{
	struct cpu_list list = cpu_map_parse(cpu_map);
	size_t kept = 0;

	for (size_t i = 0; i < list.count; i++)
		if (!rules_out_cpu(selector, list.cpus[i]))
			list.cpus[kept++] = list.cpus[i];
	list.count = kept;
	return list;
}

static int take_round(struct count_selector *selector, const uint8_t *record)
{
	const struct request *request = selector->request;
	struct stage *stage = &selector->stage;
	bool in_time = !request->time_set ||
	               set_has_number(request->time_set,
	                              (__int128)selector->origin + stat_round_time(record));

	if (rules_out(selector, request->time_set, in_time))
		return 0;
	for (size_t i = 0; i < selector->counters.round_size; i++) {
		struct stat_counter *stat = selector->counters.round[i];
		struct count *kept = &stat->counter.kept;
		size_t event = id_event(stage->in, stat->key.id)->index;
		bool chosen = !selector->events ||
		              (event < selector->event_count && selector->events[event]);

		if ((in_time && chosen && has_cpu(selector, stat->key.cpu)) != request->invert)
			*kept = count_plus(*kept, stat->gain);
		if (!rules_out_cpu(selector, stat->key.cpu))
			stat_build(&stage->made, &(struct stat_value){ stat->key, *kept });
	}
	stat_round_add(&stage->made, stat_round_is_final(record), stat_round_time(record),
	               stage->in->facts.stat_config);
	return stage_send_made(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct count_selector *selector = (struct count_selector *)stage;
	uint32_t type = record_type(record);
	struct cpu_list cpus;

	if (type == RECORD_STAT || type == RECORD_STAT_ROUND) {
		counters_update(&selector->counters, stage->in, record);
		return type == RECORD_STAT_ROUND ? take_round(selector, record) : 0;
	}
	if ((type == RECORD_STAT_CONFIG && selector->configured) ||
	    (selector->request->cpu_set && is_update(record, UPDATE_CPUS)))
		return 0;
	selector->configured |= type == RECORD_STAT_CONFIG;
	if (type != RECORD_CPU_MAP || !selector->request->cpu_set)
		return stage_record(stage->next, record);
	cpus = remaining_cpus(selector, record);
	cpu_map_build(&stage->made, &cpus);
	free(cpus.cpus);
	return stage_send_made(stage);
}

static int finish(struct stage *stage)
{
	if (counters_round_is_open(&((struct count_selector *)stage)->counters))
		note(STAT_UNCLOSED_NOTE);
	return 0;
}

static void release(struct stage *stage)
{
	struct count_selector *selector = (struct count_selector *)stage;

	counters_free(&selector->counters);
	free(selector->events);
}

static int check_request(const struct count_selector *selector, const struct preamble *preamble)
{
	struct cpu_list cpus;

	if (selector->request->time_set && !stat_config_interval(preamble->facts.stat_config))
		return fail("--time: the recording has only totals; `perf stat record -I` keeps "
		            "intervals");
	cpus = remaining_cpus(selector, preamble->facts.cpu_map);
	free(cpus.cpus);
	if (selector->request->cpu_set && !cpus.count)
		return fail("--cpu leaves no counter: the recording has none of those CPUs, or "
		            "does not count them apart");
	return 0;
}

/* The members of a group that samples read must stay, for those samples' sake. */
static int choose_events(struct count_selector *selector, const struct preamble *preamble)
{
	bool *dropped;
	size_t left = 0;

	selector->event_count = preamble->event_count;
	selector->events = alloc_zeroed(preamble->event_count, sizeof(bool));
	if (event_choice_apply(&selector->request->events, preamble, selector->events))
		return -1;
	dropped = alloc_zeroed(preamble->event_count, sizeof(bool));
	for (size_t i = 0; i < preamble->event_count; i++) {
		dropped[i] = rules_out(selector, true, selector->events[i]) &&
		             !preamble_samples(preamble, SAMPLE_READ);
		left += !dropped[i];
	}
	selector->stage.next = event_dropper_new(dropped, selector->stage.next);
	return left ? 0 : fail("no event would be left");
}

int count_selector_insert(const struct request *request, uint64_t origin,
                          const struct preamble *preamble, struct stage **chain)
{
	static const struct stage_ops ops = { .record = take_record,
		                              .finish = finish,
		                              .release = release };
	struct count_selector *selector = stage_new(&ops, sizeof(*selector), *chain);

	*chain = &selector->stage;
	selector->request = request;
	selector->origin = origin;
	selector->kinds = !!request->time_set + !!request->cpu_set + !!request->event_set;
	if (check_request(selector, preamble))
		return -1;
	return request->event_set ? choose_events(selector, preamble) : 0;
}
