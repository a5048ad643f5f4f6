#include "base/parse.h"
#include "base/stopwatch.h"
#include "cmd/conclusion.h"
#include "cmd/console.h"
#include "cmd/options.h"
#include "cmd/signals.h"
#include "machine/planner.h"
#include "rewrite/clock/clock_stamper.h"
#include "rewrite/clock/clock_watcher.h"
#include "rewrite/clock/liveness_check.h"
#include "rewrite/filter/record_dropper.h"
#include "rewrite/loss_sharer.h"
#include "rewrite/names/build_id_adder.h"
#include "rewrite/split/key_splitter.h"
#include "rewrite/split/readings.h"
#include "rewrite/split/time_splitter.h"
#include "rewrite/split/timer.h"
#include "stream/input_files.h"

static struct piece_limits limits;
static enum split_key key;
static struct piece_set pieces;
static struct stage *splitter;
static atomic_bool *cut_requested;
static struct live_clock live_clock;

static int set_interval(char *text)
{
	if (parse_duration(trim(text), NS_PER_MILLISECOND, &limits.interval))
		return -1;
	return limits.interval ? 0 : fail("it must be more than 0");
}

static int set_size(char *text)
{
	if (parse_size(text, &limits.size))
		return -1;
	return limits.size ? 0 : fail("it must be more than 0");
}

static int set_key(char *text)
{
	return split_key_parse(trim(text), &key);
}

static int set_keep(char *text)
{
	int64_t count = 0;
	int status = parse_integer(text, 1, INT32_MAX, &count);

	pieces.retention.most = (size_t)count;
	return status;
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "interval", 'I', "TIME", "a piece for each TIME, as in 10s; a bare number is ms", .handle = set_interval },
	{ "size", 0, "SIZE", "pieces of about SIZE, as in 100M", .handle = set_size },
	{ "by", 0, "KEY", "a piece for each pid, tid, comm, cpu or event", .handle = set_key },
	{ "keep", 0, "N", "keep only the latest N pieces", .handle = set_keep },
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	bool along_time = limits.interval || limits.size;

	(void)run;
	cut_requested = signals_user_request();
	if (!along_time && !key)
		return fail("say how to split: -I TIME, --size SIZE or --by KEY");
	if (key && (along_time || pieces.retention.most))
		return fail("--by cuts across time, and does not go with -I, --size or --keep");
	if (!shared.output || !strcmp(shared.output, "-"))
		return fail("give -o PREFIX; the pieces are files named PREFIX.KEY");
	return 0;
}

static int look_ahead(struct run *run)
{
	if (input_directory_claims(&run->input, shared.output))
		return fail("%s: the pieces would be part of the input directory", shared.output);
	pieces.sink = shared.sink;
	if (output_open(&pieces.list, NULL))
		return -1;
	return piece_names_init(&pieces.names, shared.output);
}

/* Only now, and only here, can the date and the binaries that were mapped be known for sure. */
static int add_live_facts(const struct preamble *preamble, struct stage **chain)
{
	struct clock_data anchor;

	*chain = build_id_stamper_new(*chain);
	if (preamble_clock(preamble, &anchor)) {
		*chain = clock_watcher_new(&live_clock, anchor, *chain);
		return 0;
	}
	if (live_clock_read(&live_clock, &anchor))
		return -1;
	*chain = clock_stamper_new(anchor, clock_watcher_new(&live_clock, anchor, *chain));
	return 0;
}

static bool may_be_live(const struct preamble *preamble)
{
	return preamble_samples(preamble, SAMPLE_TIME) && !preamble->facts.hardware_trace &&
	       recorded_on_this_host(preamble) && !live_clock_open(&live_clock, preamble);
}

static struct stage *drop_unfitting_counts(const struct preamble *preamble, struct stage *next)
{
	bool rounds = preamble->facts.stat_config;
	bool totals =
		preamble_has_flag(preamble, ATTR_INHERIT_STAT) && (!key || key == SPLIT_BY_CPU);
	const struct record_types types = { .has[RECORD_STAT] = rounds,
		                            .has[RECORD_READ] = totals };

	if (rounds)
		note("left out the counter rounds, which would not fit the pieces; run "
		     "perf-synth-round on each");
	if (totals)
		note("left out the threads' total counts, which would not fit the pieces");
	return rounds || totals ? record_dropper_new(&types, next) : next;
}

/* Stages are added from the last to the first. */
static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	bool piped = input_has_pipe(&run->input);

	if (preamble_only_counts(preamble))
		return fail("a recording of counts has no samples to split; perf-filter selects "
		            "its rounds by "
		            "time, CPU or event");
	*chain = splitter =
		key ? key_splitter_new(&pieces, key) : time_splitter_new(&pieces, limits);
	if (has_ordered_readings(preamble))
		*chain = increase_maker_new(*chain);
	*chain = drop_unfitting_counts(preamble, planner_new(loss_sharer_new(*chain)));
	if (piped && !key)
		*chain = split_timer_new(splitter, cut_requested, *chain);
	if (piped && may_be_live(preamble))
		*chain = liveness_switch_new(&live_clock, add_live_facts, *chain);
	return 0;
}

static int close_pieces(struct run *run, enum ending ending)
{
	(void)run;
	if (splitter && (key ? key_splitter_conclude : time_splitter_conclude)(splitter, ending)) {
		console_say(error_message());
		return STATUS_FAILED;
	}
	return ending == ENDING_WELL && !pieces.list.failed ? 0 : STATUS_FAILED;
}

static void clean_up(void)
{
	piece_set_free(&pieces);
	live_clock_close(&live_clock);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-split",
		.purpose =
			"Split a perf recording into pieces that stand alone; -o is their prefix.",
		.example = "perf record -o - ./app | perf-split -I 10s --keep 30 -z -o flight",
		.options = options,
		.prints_text = true,
		.writes_pieces = true,
		.check_options = check_options,
		.look_ahead = look_ahead,
		.build = build,
		.conclude = close_pieces,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
