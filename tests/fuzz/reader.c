/* Any bytes as a recording, through the reader and one of the chains that the tools build. */
#include "harness.h"
#include "machine/planner.h"
#include "report/dump/checker.h"
#include "report/dump/record_list.h"
#include "report/dump/summary.h"
#include "report/folded_stacks.h"
#include "rewrite/filter/sample_selector.h"
#include "rewrite/filter/stripper.h"
#include "rewrite/names/event_namer.h"
#include "rewrite/names/relabeler.h"
#include "rewrite/output/compat.h"
#include "rewrite/rounds/round_maker.h"
#include "rewrite/scrub/scrubber.h"
#include "rewrite/unwinder.h"
#include "rewrite/waits/event_adder.h"
#include "rewrite/waits/wait_maker.h"
#include "stream/deferred_chains.h"

#include <unistd.h>

static const struct symbol_options no_binaries = { .symfs = "/nonexistent",
	                                           .kallsyms = "/nonexistent" };

static struct stage *compat(struct stage *next)
{
	return deferred_chain_joiner_new(SORT_AROUND_SAMPLES, compat_new(next));
}

static struct stage *shrink(struct stage *next)
{
	static const struct request everything;
	struct stripping stripping = { SAMPLE_CPU | SAMPLE_RAW, true, 0 };

	return planner_new(
		sample_selector_new(&everything, 2, no_binaries, stripper_new(stripping, next)));
}

static struct stage *unwind_and_cut(struct stage *next)
{
	return planner_new(unwinder_new(no_binaries,
	                                stripper_new((struct stripping){ .max_stack = 3 }, next)));
}

static struct stage *relabel(struct stage *next)
{
	static struct rule all[] = {
		{ .kind = RULE_PREFIX, .value = "x" },
		{ .kind = RULE_COMM, .subject = "*", .value = "a longer name than before" },
		{ .kind = RULE_PATH, .subject = "/", .value = "/nonexistent" },
	};
	static struct name_rules rules = { all, COUNT_OF(all) };

	return event_namer_new(&rules, relabeler_new(&rules, next));
}

static struct stage *add_rounds(struct stage *next)
{
	return round_maker_new((struct round_options){ .interval = BIT(54) }, next);
}

static int build_waits(struct stage *stage, const struct preamble *before)
{
	static const struct silence silence;
	static struct gaps gaps;

	if (!before) {
		gaps_free(&gaps);
		gaps = (struct gaps){ 0 };
		stage->next = wait_maker_new(stage->in, (struct wait_options){ WAIT_ANY, false },
		                             &gaps, &silence, stage->next);
		stage->next = loss_watcher_new(&gaps, planner_new(id_adder_new(stage->next)));
	}
	return stage_describe(stage->next, stage->in);
}

static struct stage *add_waits(struct stage *next)
{
	static const struct stage_ops ops = { .describe = build_waits };

	return stage_new(&ops, sizeof(struct stage), next);
}

static struct stage *scrub(struct stage *next)
{
	static struct stand_ins stand_ins;

	stand_ins_free(&stand_ins);
	stand_ins = (struct stand_ins){ 0 };
	*APPEND(stand_ins.keep, stand_ins.keep_count) = "*e*";
	return planner_new(scrubber_new(&stand_ins, next));
}

static struct stage *report(size_t choice, struct output *output)
{
	switch (choice % 4) {
	case 0:
		return record_list_new(NOTATION_JSON, true, output);
	case 1:
		return summary_new(no_binaries, output);
	case 2:
		return folded_stacks_new(
			(struct fold_options){ .event = "#0", .symbols = no_binaries }, output);
	default:
		return checker_new("input");
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stage *(*const fronts[])(struct stage *) = {
		NULL, compat, shrink, unwind_and_cut, relabel, add_rounds, add_waits, scrub
	};
	uint64_t choice = hash_bytes(bytes_at(data, size));
	struct reader_options options = { .salvage = choice % 4 == 0 };
	struct memory_file file = memory_file_new(bytes_at(data, size));
	struct memory_file text = memory_file_new(bytes_at(NULL, 0));
	struct output output = memory_file_output(&text);

	require_valid_output(&file, 1, options, fronts[(choice >> 8) % COUNT_OF(fronts)],
	                     choice >> 16 & 1);
	run_chain(&file, 1, options, planner_new(report(choice >> 24, &output)));
	output_free(&output);
	close(file.fd);
	return 0;
}
