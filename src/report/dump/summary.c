#include "report/dump/summary.h"

#include "base/date.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/layout.h"
#include "format/stat.h"
#include "machine/planner.h"
#include "query/ipc.h"
#include "report/dump/busiest.h"
#include "report/dump/histogram.h"
#include "report/dump/hot_spots.h"
#include "report/dump/type_counter.h"

#include <inttypes.h>

enum { EVENTS_SHOWN = 8, TEXT_SHOWN = 68 };

struct event_tally {
	const struct event *event;
	uint64_t samples;
	struct count sampled;
	struct count counted; /* by STAT records */
};

struct summary {
	struct report report;
	struct event_tally *events;
	size_t event_count;
	struct type_tally types[RECORD_TYPE_LIMIT];
	struct losses losses;
	uint64_t last_round;
	struct histogram histogram;
	struct busiest *busiest;
	struct hot_spots hot_spots;
};

static void add_weights(struct summary *summary)
{
	struct query_state *state = &summary->report.state;
	struct weight weight;

	FOR_EACH_WEIGHT(weight, &state->counters, state->event, state->record) {
		struct event_tally *tally = &summary->events[weight.event->index];

		if (weight.is_sample)
			hot_spots_add(&summary->hot_spots, state, weight.event->index,
			              weight.count.value);
		tally->samples += weight.is_sample;
		tally->sampled = count_plus(tally->sampled, weight.count);
	}
}

/* The same for a sample that reads no counters, which is the hot path. */
static void add_period(struct summary *summary)
{
	struct query_state *state = &summary->report.state;
	struct event_tally *tally = &summary->events[state->event->index];
	uint64_t period = event_period(state->event, state->record);

	hot_spots_add(&summary->hot_spots, state, state->event->index, period);
	tally->samples++;
	tally->sampled.value += period;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct summary *summary = (struct summary *)stage;
	struct query_state *state = &summary->report.state;

	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(state, sample);
		histogram_add(&summary->histogram,
		              sample_word(&state->event->plan, sample, PART_TIME, 0));
		if (plan_has(&state->event->plan, PART_TID))
			busiest_count(summary->busiest,
			              sample_word(&state->event->plan, sample, PART_TID, 0));
		if (state->reading)
			add_weights(summary);
		else
			add_period(summary);
	}
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct summary *summary = (struct summary *)stage;
	struct query_state *state = &summary->report.state;
	uint32_t type = record_type(record);

	losses_add(&summary->losses, record);
	query_take_record(state, record);
	if (type == RECORD_STAT)
		summary->events[state->event->index].counted = count_plus(
			summary->events[state->event->index].counted, state->reading->delta);
	if (type == RECORD_STAT_ROUND)
		summary->last_round = stat_round_time(record);
	return stage_record(&summary->busiest->stage, record);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct summary *summary = (struct summary *)stage;

	(void)before;
	while (summary->event_count < stage->in->event_count)
		APPEND(summary->events, summary->event_count);
	if (query_describe(&summary->report.state, stage->in, stage->machine))
		return -1;
	return stage_describe(&summary->busiest->stage, stage->in);
}

static void add_shortened(struct buffer *text, struct bytes name, size_t most)
{
	text_add_escaped(text, bytes_at(name.data, name.size > most ? most - 3 : name.size), "");
	buffer_add_string(text, name.size > most ? "..." : "");
}

static void add_feature(struct buffer *text, const struct preamble *preamble, const char *label,
                        uint64_t id)
{
	if (!preamble_text(preamble, id).size)
		return;
	buffer_add_string(text, text->data[text->size - 1] == ' ' ? "" : ", ");
	buffer_add_string(text, label);
	add_shortened(text, preamble_text(preamble, id), TEXT_SHOWN);
}

static void add_origin(struct buffer *text, const struct preamble *preamble)
{
	struct cursor arguments = { .rest = preamble_feature(preamble, FEATURE_CMDLINE) };
	struct buffer command = { 0 };

	buffer_add_string(text, "origin    ");
	add_feature(text, preamble, "host ", FEATURE_HOSTNAME);
	add_feature(text, preamble, "Linux ", FEATURE_OSRELEASE);
	add_feature(text, preamble, "", FEATURE_ARCH);
	add_feature(text, preamble, "perf ", FEATURE_VERSION);
	buffer_add_string(text, text->data[text->size - 1] == ' ' ? "not recorded\n" : "\n");
	for (uint32_t left = cursor_u32(&arguments); left && !arguments.overrun; left--) {
		buffer_add_string(&command, command.size ? " " : "");
		buffer_add(&command, feature_take_string(&arguments));
	}
	if (command.size) {
		buffer_add_string(text, "command   ");
		add_shortened(text, buffer_bytes(&command), (size_t)TEXT_SHOWN * 2);
		buffer_add_char(text, '\n');
	}
	buffer_free(&command);
	buffer_printf(text, "format    %s%s%s\n",
	              preamble->origin.directory   ? "directory"
	              : preamble->origin.file_mode ? "file mode"
	                                           : "pipe mode",
	              preamble->origin.compressed ? ", compressed with zstd" : "",
	              preamble->origin.big_endian ? ", big-endian" : "");
}

static void add_span(struct buffer *text, const struct summary *summary)
{
	struct time_range range = summary->histogram.range;
	uint64_t date;

	if (!range.last && !summary->last_round)
		return;
	buffer_add_string(text, "time      ");
	text_add_seconds(text, range.last ? range.last - range.first : summary->last_round);
	buffer_add_string(text, " s");
	if (range.last) {
		buffer_add_string(text, ", from ");
		text_add_seconds(text, range.first);
		buffer_add_string(text, " to ");
		text_add_seconds(text, range.last);
	}
	if (timeline_date(&summary->report.state.timeline, range.first, &date)) {
		buffer_add_string(text, "\nstarted   ");
		text_add_date(text, date);
	}
	buffer_add_char(text, '\n');
}

static struct count total_of(const struct summary *summary, const struct event_tally *tally)
{
	return summary->types[RECORD_STAT].records ? tally->counted : tally->sampled;
}

static int compare_tallies(const void *left, const void *right)
{
	const struct event_tally *a = left;
	const struct event_tally *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
	                                : COMPARE(a->event, b->event);
}

static void add_events(struct buffer *text, struct summary *summary)
{
	const struct preamble *preamble = summary->report.stage.in;
	struct ipc_sums sums = { 0 };
	double ipc;

	FOR_EACH_EVENT(event, preamble) {
		summary->events[event->index].event = event;
		ipc_sums_add(&sums, preamble, event,
		             total_of(summary, &summary->events[event->index]));
	}
	if (ipc_sums_ratio(&sums, &ipc))
		buffer_printf(text, "IPC       %.2f instructions per cycle\n", ipc);
	if (summary->event_count > EVENTS_SHOWN)
		sort_array(summary->events, summary->event_count, sizeof(*summary->events),
		           compare_tallies);
	buffer_printf(text, "\n%10s %18s  %s\n", "samples", "count", "event");
	for (size_t i = 0; i < MIN(summary->event_count, EVENTS_SHOWN); i++) {
		buffer_printf(text, "%10" PRIu64 " %18" PRIu64 "  ", summary->events[i].samples,
		              total_of(summary, &summary->events[i]).value);
		add_shortened(text, bytes_of_string(summary->events[i].event->name), TEXT_SHOWN);
		buffer_add_char(text, '\n');
	}
	if (summary->event_count > EVENTS_SHOWN)
		buffer_printf(text, "%31s(%zu more events)\n", "",
		              summary->event_count - EVENTS_SHOWN);
}

static void add_types(struct buffer *text, const struct summary *summary)
{
	size_t shown = 0;

	buffer_printf(text, "\n%-15s %9s %12s    %-15s %9s %12s\n", "type", "records", "bytes",
	              "type", "records", "bytes");
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++) {
		const struct type_tally *tally = &summary->types[type];

		if (!tally->records)
			continue;
		buffer_add_string(text, shown % 2 ? "    " : "");
		if (record_type_name(type))
			buffer_printf(text, "%-15s", record_type_name(type));
		else
			buffer_printf(text, "%-15u", type);
		buffer_printf(text, " %9" PRIu64 " %12" PRIu64 "%s", tally->records, tally->bytes,
		              shown % 2 ? "\n" : "");
		shown++;
	}
	buffer_add_string(text, shown % 2 ? "\n" : "");
}

/* Events are never added together, so this is of the one with the most samples. */
static void add_hot_spots(struct buffer *text, const struct summary *summary)
{
	static const int widths[HOT_KINDS] = { 15, 20, 44 };
	const struct event_tally *tally = summary->events;
	const struct hot_spot *top[HOT_KINDS][HOT_SPOTS_SHOWN];

	for (size_t i = 1; i < summary->event_count; i++)
		tally = summary->events[i].samples > tally->samples ? &summary->events[i] : tally;
	if (!tally || !tally->sampled.value)
		return;
	buffer_printf(text, "\n share %-*s  share %-*s  share function, by ", widths[HOT_COMMAND],
	              "command", widths[HOT_BINARY], "binary");
	add_shortened(text, bytes_of_string(tally->event->name), 32);
	buffer_add_char(text, '\n');
	for (enum hot_kind kind = 0; kind < HOT_KINDS; kind++)
		hot_spots_top(&summary->hot_spots, tally->event->index, kind, top[kind]);
	for (size_t row = 0; row < HOT_SPOTS_SHOWN && (top[0][row] || top[1][row] || top[2][row]);
	     row++) {
		size_t column = text->size;

		for (size_t kind = 0; kind < HOT_KINDS; column += (size_t)widths[kind++] + 8) {
			const struct hot_spot *spot = top[kind][row];

			if (!spot)
				continue;
			buffer_printf(text, "%*s%5.1f%% ", (int)(column - MIN(column, text->size)),
			              "",
			              100 * (double)spot->weight / (double)tally->sampled.value);
			add_shortened(text, bytes_of_string(spot->name), (size_t)widths[kind]);
		}
		buffer_add_char(text, '\n');
	}
}

static void add_threads(struct buffer *text, const struct summary *summary)
{
	const struct busy_thread *top = summary->busiest->top;

	if (top->samples)
		buffer_printf(text, "\n%10s %6s %8s %8s  %s\n", "samples", "share", "pid", "tid",
		              "busiest threads");
	for (size_t i = 0; i < BUSIEST_SHOWN && top[i].samples; i++) {
		buffer_printf(text, "%10" PRIu64 " %5.1f%% %8d %8d  ", top[i].samples,
		              100 * (double)top[i].samples /
		                      (double)summary->types[RECORD_SAMPLE].records,
		              (int)top[i].pid, (int)top[i].tid);
		text_add_escaped(text, bytes_of_string(top[i].comm), "");
		buffer_add_char(text, '\n');
	}
}

static int finish(struct stage *stage)
{
	struct summary *summary = (struct summary *)stage;
	struct buffer *text = &summary->report.output->pending;
	uint64_t lost = losses_total(&summary->losses);

	if (stages_finish(&summary->busiest->stage))
		return -1;
	hot_spots_finish(&summary->hot_spots, &summary->report.state);
	add_origin(text, stage->in);
	add_span(text, summary);
	buffer_printf(text,
	              "lost      %" PRIu64 " samples or other records; throttled %" PRIu64
	              " times\n",
	              lost, summary->types[RECORD_THROTTLE].records);
	add_events(text, summary);
	add_types(text, summary);
	add_hot_spots(text, summary);
	add_threads(text, summary);
	if (summary->histogram.range.last) {
		buffer_add_string(text, "\nsamples over time\n");
		histogram_plot(&summary->histogram, text);
	}
	return 0;
}

static void release(struct stage *stage)
{
	struct summary *summary = (struct summary *)stage;

	query_state_free(&summary->report.state);
	stage_free(&summary->busiest->stage);
	hot_spots_free(&summary->hot_spots);
	histogram_free(&summary->histogram);
	free(summary->events);
}

struct stage *summary_new(struct symbol_options options, struct output *output)
{
	static const struct stage_ops ops = {
		.needs = report_needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct summary *summary = report_new(&ops, sizeof(*summary), output);

	summary->report.state.needs = NEEDS_COUNTERS | NEEDS_MACHINE;
	summary->report.state.symbol_options = options;
	summary->busiest = busiest_new();
	return type_counter_new(summary->types, planner_new(&summary->report.stage));
}
