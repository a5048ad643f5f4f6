#include "rewrite/rounds/round_writer.h"

#include "base/memory.h"

enum { COUNTERS_MAX = 1 << 20 };

int round_writer_start(struct round_writer *writer, const struct preamble *preamble,
                       struct buffer *out)
{
	const struct thread_list *threads = &writer->options.threads;
	size_t counters;

	writer->rows = MAX(MAX(writer->cpus.count, threads->count), 1);
	counters = preamble->event_count * writer->rows;
	if (counters > COUNTERS_MAX)
		return fail("more than %d counters, which is the limit", COUNTERS_MAX);
	writer->events = alloc_zeroed(preamble->event_count, sizeof(*writer->events));
	writer->taken = alloc_zeroed(counters, sizeof(*writer->taken));
	writer->written = alloc_zeroed(counters, sizeof(*writer->written));
	stat_config_build(&writer->config, writer->options.per_cpu, writer->options.interval);
	if (writer->options.per_thread)
		stat_config_set_per_thread(&writer->config,
		                           preamble_text(preamble, FEATURE_VERSION));
	thread_map_build(out, threads);
	cpu_map_build(out, &writer->cpus);
	buffer_add(out, buffer_bytes(&writer->config));
	return 0;
}

void round_writer_free(struct round_writer *writer)
{
	buffer_free(&writer->config);
	free(writer->cpus.cpus);
	free(writer->events);
	free(writer->taken);
	free(writer->written);
}

/* The enabled time per running time of an event since the last round, over all its rows. */
static double overall_scale(const struct round_writer *writer, const struct event *event,
                            const struct count *totals)
{
	struct count gain = { 0 };

	for (size_t row = 0; row < writer->rows; row++) {
		size_t counter = round_counter(writer, event, row);

		gain = count_plus(gain, count_minus(totals[counter], writer->taken[counter]));
	}
	return gain.running ? (double)gain.enabled / (double)gain.running : 1;
}

/* What the counter's times are to grow by. perf prints no count that has no running time. */
static struct count times_gained(struct count gain, double scale)
{
	double scaled = (double)gain.running * scale;

	if (scale > 0)
		gain.enabled = scaled < (double)INT64_MAX ? (uint64_t)scaled : gain.running;
	if (!gain.enabled && !gain.running)
		gain.running = 1;
	gain.enabled = MAX(gain.enabled, gain.running);
	return gain;
}

static void add_event(struct round_writer *writer, const struct event *event,
                      const struct count *totals, uint64_t span, struct buffer *out)
{
	const struct written_event *kind = &writer->events[event->index];
	double scale = kind->follows_threads && writer->cpus.count
	                       ? overall_scale(writer, event, totals)
	                       : 0;

	for (size_t row = 0; row < writer->rows; row++) {
		size_t counter = round_counter(writer, event, row);
		struct count *written = &writer->written[counter];
		struct count gain = { 0, span, span };
		struct stat_key key = {
			.id = event_first_id(event),
			.cpu = writer->cpus.count ? writer->cpus.cpus[row] : NO_CPU,
			.thread = writer->options.per_thread ? (uint32_t)row : 0,
		};

		if (kind->has_times)
			gain = times_gained(count_minus(totals[counter], writer->taken[counter]),
			                    scale);
		/* A total falls when an exact count replaces periods, and perf cannot print that.
		 */
		gain.value = (uint64_t)MAX((int64_t)(totals[counter].value - written->value), 0);
		*written = count_plus(*written, gain);
		writer->taken[counter] = totals[counter];
		stat_build(out, &(struct stat_value){ key, *written });
	}
}

void round_writer_add(struct round_writer *writer, const struct preamble *preamble,
                      const struct count *totals, uint64_t elapsed, struct buffer *out)
{
	FOR_EACH_EVENT(event, preamble)
		add_event(writer, event, totals, elapsed - writer->elapsed, out);
	writer->elapsed = elapsed;
	stat_round_add(out, !writer->options.interval, elapsed, writer->config.data);
}
