#include "base/date.h"
#include "base/parse.h"
#include "cmd/tool.h"
#include "rewrite/clock/clock_stamper.h"
#include "rewrite/clock/clock_watcher.h"
#include "rewrite/clock/liveness_check.h"
#include "stream/in/survey.h"

static bool this_boot;
static bool has_start;
static struct clock_data anchor = { .version = 1 };
static struct live_clock live_clock;

static int set_start(char *text)
{
	has_start = true;
	return parse_date(trim(text), &anchor.wall_ns);
}

/* clang-format off */
static const struct tool_option options[] = {
	{ "start", 0, "DATE", "the first sample was taken at DATE", .handle = set_start },
	{ "this-boot", 0, NULL, "it was recorded here, since the last boot", .flag = &this_boot },
	{ 0 },
};
/* clang-format on */

static int check_options(struct run *run)
{
	(void)run;
	return has_start && this_boot ? fail("give --start or --this-boot, not both") : 0;
}

static int look_ahead(struct run *run)
{
	struct survey survey = { 0 };
	int status = has_start ? survey_recording(run->input.recordings, SURVEY_START, &survey) : 0;

	anchor.clock_ns = survey.samples.first;
	preamble_free(survey.preamble);
	return status;
}

/* The clock is measured at once, since the first samples may take long to reach us. */
static int measure(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	bool piped = input_has_pipe(&run->input);

	if (!this_boot && !piped)
		return fail("a saved recording is not live" CLOCK_ADVICE);
	if (!this_boot && !recorded_on_this_host(preamble))
		return fail("the stream is from another host or kernel" CLOCK_ADVICE);
	if (live_clock_open(&live_clock, preamble) || live_clock_read(&live_clock, &anchor))
		return -1;
	if (!this_boot)
		*chain = liveness_check_new(&live_clock, *chain);
	if (piped)
		*chain = clock_watcher_new(&live_clock, anchor, *chain);
	return 0;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	struct clock_data existing;

	if (!has_start && preamble_clock(preamble, &existing))
		return 0;
	if (!preamble_samples(preamble, SAMPLE_TIME) && preamble->facts.stat_config)
		return fail(
			"counts from `perf stat record` cannot be dated: their times count from "
			"the start of the run");
	if (!preamble_samples(preamble, SAMPLE_TIME))
		return fail("the recording has no samples with times; `perf record -T` adds them");
	if (has_start && !anchor.clock_ns)
		return fail("--start: the recording has no first sample to date");
	anchor.clockid = recording_clock_id(preamble);
	if (!has_start && measure(run, preamble, chain))
		return -1;
	*chain = clock_stamper_new(anchor, *chain);
	return 0;
}

static void clean_up(void)
{
	live_clock_close(&live_clock);
}

int main(int argc, char **argv)
{
	static const struct tool tool = {
		.name = "perf-synth-clock",
		.purpose = "Add wall-clock time to a perf recording.",
		.example = "perf record -o - ./app | perf-synth-clock | perf script -i - -F +tod",
		.options = options,
		.check_options = check_options,
		.look_ahead = look_ahead,
		.build = build,
		.clean_up = clean_up,
	};

	return tool_main(&tool, argc, argv);
}
