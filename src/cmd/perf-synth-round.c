#include "base/memory.h"
#include "base/parse.h"
#include "base/stopwatch.h"
#include "cmd/tool.h"
#include "format/stat.h"
#include "machine/planner.h"
#include "rewrite/event_dropper.h"
#include "rewrite/rounds/rebinner.h"
#include "rewrite/rounds/round_maker.h"
#include "rewrite/rounds/stat_only.h"
#include "rewrite/rounds/thread_census.h"

enum { INTERVAL_MIN_NS = 1000 };

static struct round_options rounds;

static int set_interval(char *text)
{
	if (parse_duration(trim(text), NS_PER_MILLISECOND, &rounds.interval))
		return -1;
	return rounds.interval < INTERVAL_MIN_NS || rounds.interval > INT64_MAX
	               ? fail("'%s' is not an interval from 1us up", text)
	               : 0;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "interval-print", 'I', "TIME", "a round every TIME: milliseconds, or 500us, 2s", .handle = set_interval },
	{ "per-cpu", 0, NULL, "count each CPU apart", .flag = &rounds.per_cpu },
	{ "per-thread", 0, NULL, "count each thread apart", .flag = &rounds.per_thread },
	{ "stat-only", 0, NULL, "drop the samples", .flag = &rounds.stat_only },
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	(void)run;
	return rounds.per_cpu && rounds.per_thread
	               ? fail("give --per-cpu or --per-thread, not both")
	               : 0;
}

static int look_ahead(struct run *run)
{
	return rounds.per_thread ? thread_census(run->input.recordings, &rounds.threads) : 0;
}

static void clean_up(void)
{
	free(rounds.threads.threads);
}

/* perf prints a row for every event. A hardware trace needs its dummies to be decoded. */
static struct stage *without_dummies(const struct preamble *preamble, struct stage *next)
{
	bool *dropped = alloc_zeroed(preamble->event_count, sizeof(*dropped));
	size_t count = 0;

	FOR_EACH_EVENT(event, preamble) {
		dropped[event->index] =
			attr_is_dummy(&event->attr) && !plan_has(&event->plan, PART_READ);
		count += dropped[event->index];
	}
	if (count && count < preamble->event_count &&
	    (rounds.stat_only || !preamble->facts.hardware_trace))
		return event_dropper_new(dropped, next);
	free(dropped);
	return next;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	if (!rounds.stat_only && run->sink.options.format == FORMAT_PIPE &&
	    preamble_samples_tracepoints(preamble))
		note("`perf stat report` cannot read tracepoint samples from a pipe; for it, add "
		     "--stat-only or -o FILE");
	if (rounds.stat_only)
		*chain = stat_only_new(*chain);
	if (preamble->facts.stat_config)
		*chain = rebinner_new(rounds, *chain);
	else
		*chain = planner_new(without_dummies(preamble, round_maker_new(rounds, *chain)));
	return 0;
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-synth-round",
		.purpose = "Add counter rounds to a perf recording, for perf stat report.",
		.example = "perf record -e cycles,instructions -o - ./app | perf-synth-round -I "
			   "100 | perf stat report -i -",
		.options = options,
		.check_options = check_options,
		.look_ahead = look_ahead,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
