#include "base/date.h"
#include "base/parse.h"
#include "cmd/tool.h"
#include "rewrite/clock_stamper.h"
#include "stream/in/survey.h"

/* perf may have started this long before us, in the same pipeline. */
enum { HEAD_START_NS = 50000000 };

#define ADVICE "; give --this-boot if it was recorded here since the last boot, or --start DATE"

static bool this_boot;
static bool has_start;
static struct clock_data anchor = { .version = 1 };
static struct live_clock live_clock;
static enum { KEEP_CLOCK, STAMP, STAMP_AND_WATCH } action;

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

/* A live stream's records are stamped after this process began, and not in the future. */
static int measure(struct run *run, const struct survey *survey)
{
	uint64_t seen = survey->records.last;
	bool live = input_has_pipe(&run->input) && recorded_on_this_host(survey->preamble);

	if (!live && !this_boot)
		return fail("%s" ADVICE, input_has_pipe(&run->input)
		                                 ? "the stream is from another host or kernel"
		                                 : "a saved recording is not live");
	if (live_clock_open(&live_clock, survey->preamble) || live_clock_read(&live_clock, &anchor))
		return -1;
	live = live && seen && seen <= anchor.clock_ns + HEAD_START_NS &&
	       seen + HEAD_START_NS + process_age() >= anchor.clock_ns;
	if (!live && !this_boot)
		return fail(
			"the stream is not evidently live: its times are not those of now" ADVICE);
	if (seen > anchor.clock_ns + HEAD_START_NS)
		note("the recording's times lie in this boot's future; is it really from this "
		     "boot?");
	action = live ? STAMP_AND_WATCH : STAMP;
	run->input.tick_ms = live ? CLOCK_WATCH_MS : 0;
	return 0;
}

static int choose_anchor(struct run *run, const struct survey *survey)
{
	struct clock_data existing;

	if (!has_start && preamble_clock(survey->preamble, &existing))
		return 0;
	if (!preamble_samples(survey->preamble, SAMPLE_TIME))
		return fail("the recording has no samples with times; `perf record -T` adds them");
	if (!has_start)
		return measure(run, survey);
	anchor.clockid = recording_clock_id(survey->preamble);
	anchor.clock_ns = survey->samples.first;
	action = STAMP;
	return anchor.clock_ns ? 0 : fail("--start: the recording has no first sample to date");
}

static int look_ahead(struct run *run)
{
	struct survey survey;
	int status = survey_recording(run->input.recordings,
	                              has_start ? SURVEY_START : SURVEY_ANY_TIME, &survey);

	if (!status && survey.preamble)
		status = choose_anchor(run, &survey);
	preamble_free(survey.preamble);
	return status;
}

static int build(struct run *run, const struct preamble *preamble, struct stage **chain)
{
	(void)run;
	(void)preamble;
	if (action == STAMP_AND_WATCH)
		*chain = clock_watcher_new(&live_clock, anchor, *chain);
	if (action != KEEP_CLOCK)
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
