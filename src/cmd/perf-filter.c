#include "base/parse.h"
#include "cmd/console.h"
#include "cmd/stack_options.h"
#include "machine/planner.h"
#include "rewrite/filter/count_selector.h"
#include "rewrite/filter/date_follower.h"
#include "rewrite/filter/pruner.h"
#include "rewrite/filter/record_dropper.h"
#include "rewrite/filter/sample_selector.h"
#include "rewrite/filter/stripper.h"
#include "rewrite/filter/tail_holder.h"
#include "rewrite/loss_sharer.h"
#include "rewrite/ungrouper.h"
#include "rewrite/unwinder.h"
#include "stream/in/survey.h"
#include "stream/input_files.h"

static struct request request;
static int64_t every = 1;
static struct stripping stripping;
static struct record_types dropped;
static bool drops_records;
static bool prunes;
static struct time_range sample_times;
static bool holds_tail;

#define LIST_OPTION(function, selector)                                                            \
	static int function(char *list)                                                            \
	{                                                                                          \
		return request_set_list(&request, selector, list);                                 \
	}

LIST_OPTION(set_pids, SELECT_PID)
LIST_OPTION(set_tids, SELECT_TID)
LIST_OPTION(set_cpus, SELECT_CPU)
LIST_OPTION(set_comms, SELECT_COMM)
LIST_OPTION(set_dsos, SELECT_DSO)
LIST_OPTION(set_symbols, SELECT_SYMBOL)

static int add_events(char *list)
{
	return request_add_events(&request, list);
}

static int set_time(char *text)
{
	return request_set_time(&request, text);
}

static int add_where(char *text)
{
	size_t position = 0;
	int status = request_add_where(&request, text, &position);

	if (status)
		console_blame(text, position);
	return status;
}

static int set_every(char *text)
{
	return parse_integer(text, 1, INT32_MAX, &every);
}

static int add_stripped(char *list)
{
	return for_each_list_item(list, stripping_add, &stripping);
}

static int set_max_stack(char *text)
{
	return parse_integer(text, 1, INT32_MAX, &stripping.max_stack);
}

static int add_dropped(char *list)
{
	drops_records = true;
	return for_each_list_item(list, record_types_add, &dropped);
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "pid", 0, "LIST", "keep samples of these processes", .handle = set_pids },
	{ "tid", 0, "LIST", "keep samples of these threads", .handle = set_tids },
	{ "cpu", 'C', "LIST", "keep samples on these CPUs, as in 0,2-4", .handle = set_cpus },
	{ "comms", 'c', "LIST", "keep samples of threads with these names", .handle = set_comms },
	{ "dsos", 0, "LIST", "keep samples in these binaries", .handle = set_dsos },
	{ "symbols", 'S', "LIST", "keep samples in these functions", .handle = set_symbols },
	{ "event", 'e', "LIST", "keep samples of these events", .handle = add_events },
	{ "time", 0, "START,STOP", "keep a span: seconds, +10s,+20s, -10s, dates or 10%/2", .handle = set_time },
	{ "where", 0, "EXPR", "keep samples for which EXPR holds", .handle = add_where },
	{ "invert", 0, NULL, "keep the rest instead", .flag = &request.invert },
	{ "every", 0, "N", "keep one sample in N, with N times the weight", .handle = set_every },
	{ "strip", 0, "LIST", "remove fields: stack, regs, callchain, raw...", .handle = add_stripped },
	{ "max-stack", 0, "N", "keep the innermost N frames", .handle = set_max_stack },
	{ "drop-records", 0, "LIST", "remove records of these types", .handle = add_dropped },
	{ "prune", 0, NULL, "remove the threads and maps that no kept sample needs", .flag = &prunes },
	NO_INLINE_OPTION,
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	(void)run;
	request_compile(&request);
	if (request.invert && !request.condition->left)
		return fail("--invert needs a selection to invert");
	if (stripping.kernel == KERNEL_SAMPLES_GO) {
		request.condition = node_join(OP_AND, request.condition,
		                              node_new(OP_NOT, node_for_field("kernel"), NULL));
		request.suits_counts = false;
	}
	request.suits_counts &= every == 1;
	return 0;
}

/* Otherwise all of the pipe waits in a temporary file, until its end is known. */
static int can_hold_tail(struct run *run, bool *can)
{
	struct survey survey;
	int status = survey_recording(run->input.recordings, SURVEY_PREAMBLE, &survey);
	const struct preamble *preamble = survey.preamble;

	*can = preamble && preamble->event_count && preamble->events->plan.from_end[PART_TIME] &&
	       !preamble->facts.stat_config && !time_spans_use(&request.spans, TIME_DATE);
	survey_free(&survey);
	return status;
}

static int look_ahead(struct run *run)
{
	bool percent = time_spans_use(&request.spans, TIME_PERCENT);
	bool from_end = time_spans_use(&request.spans, TIME_FROM_END);
	bool needs_end;
	struct survey survey;
	int status;

	if (percent && input_has_pipe(&run->input))
		return fail(
			"a percentage in --time needs a file, since a pipe's length is not known");
	if (from_end && input_has_pipe(&run->input) && can_hold_tail(run, &holds_tail))
		return -1;
	needs_end = percent || (from_end && !holds_tail);
	if (!needs_end && !time_spans_use(&request.spans, TIME_RELATIVE))
		return 0;
	status = survey_recording(run->input.recordings,
	                          needs_end ? SURVEY_EVERYTHING : SURVEY_START, &survey);
	sample_times = survey.samples;
	preamble_free(survey.preamble);
	return status;
}

/* Rounds beside samples count from the first sample, which only some spans have found. */
static int select_counts(const struct preamble *preamble, struct stage **chain)
{
	bool only_counts = preamble_only_counts(preamble);

	if (request.suits_counts && (only_counts || !request.time_set || sample_times.first))
		return count_selector_insert(&request, sample_times.first, preamble, chain);
	if (only_counts)
		return fail("a recording of counts has no samples; only --time, --event and --cpu "
		            "select in it");
	note("left out the counter rounds, which would no longer fit the samples; run "
	     "perf-synth-round last");
	dropped.has[RECORD_STAT] = drops_records = true;
	return 0;
}

static bool replaces_input(const struct run *run)
{
	struct stat file;

	return output_is_file(run->destination) && !stat(run->destination->file.target, &file) &&
	       input_reads_file(&run->input, &file);
}

static int select_samples(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	request.in_place = replaces_input(run);
	if (request.time_set &&
	    time_spans_resolve(&request.spans, preamble, sample_times, request.time_set))
		return -1;
	if (preamble->facts.stat_config && select_counts(preamble, chain))
		return -1;
	if (!preamble_only_counts(preamble))
		*chain = sample_selector_new(&request, (uint64_t)every, run->symbols,
		                             ungrouper_new(*chain));
	if (time_spans_use(&request.spans, TIME_DATE))
		*chain = date_follower_new(&request.spans, request.time_set, *chain);
	return 0;
}

/* Stages are added from the last to the first. */
static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	*chain = stripper_new(stripping, *chain);
	if (prunes)
		*chain = pruner_new(PRUNE_EVERYWHERE, *chain);
	else if (time_spans_are_tail(&request.spans) && !request.invert &&
	         !preamble->facts.stat_config)
		*chain = loss_sharer_new(pruner_new(PRUNE_BEFORE_SAMPLES, *chain));
	/* Frames that are still inside a copy of the stack cannot be counted. */
	if (stripping.max_stack && copies_stacks(preamble) &&
	    !(stripping.sample_bits & SAMPLE_STACK_USER))
		*chain = unwinder_new(run->symbols, *chain);
	if ((request.condition || every > 1) && select_samples(run, preamble, chain))
		return -1;
	*chain = planner_new(*chain);
	if (holds_tail)
		*chain = tail_holder_new(&request.spans, request.time_set, *chain);
	if (drops_records)
		*chain = record_dropper_new(&dropped, *chain);
	return 0;
}

static void clean_up(void)
{
	request_free(&request);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-filter",
		.purpose = "Keep less of a perf recording: fewer samples, or fewer fields.",
		.example = "perf-filter --time +10s, --where 'comm ~ \"worker*\" && !kernel' "
			   "perf.data -o cut.data",
		.options = options,
		.reads_symbols = true,
		.check_options = check_options,
		.look_ahead = look_ahead,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
