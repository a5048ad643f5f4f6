#include "report/export/exporter.h"

#include "base/memory.h"
#include "query/event_kind.h"
#include "query/sole_event.h"

static int describe(struct profile *profile)
{
	struct exporter *exporter = (struct exporter *)profile;

	while (exporter->event_count < profile->event_count)
		APPEND(exporter->series_of_event, exporter->event_count);
	timeline_describe(&exporter->timeline, profile->stage.in);
	return sole_event_describe(profile, exporter->options.events);
}

static int take_record(struct profile *profile, const uint8_t *record)
{
	timeline_update(&((struct exporter *)profile)->timeline, record);
	return 0;
}

static uint32_t series_of(struct exporter *exporter, const struct event *event)
{
	uint32_t *known = exporter->series_of_event;

	if (!known[event->index]) {
		uint32_t first = event_first_variant(exporter->profile.stage.in, event)->index;

		if (!known[first]) {
			APPEND(exporter->series, exporter->series_count)->event = first;
			known[first] = (uint32_t)exporter->series_count;
		}
		known[event->index] = known[first];
	}
	return known[event->index] - 1;
}

static int take_sample(struct profile *profile, const struct sample *sample)
{
	struct exporter *exporter = (struct exporter *)profile;
	uint32_t series = series_of(exporter, sample->event);
	struct sample weighed = *sample;

	if (exporter->options.count)
		weighed.weight = 1;
	exporter->series[series].samples++;
	exporter->series[series].weight += weighed.weight;
	if (is_real_time(sample->time)) {
		if (!exporter->first_time || sample->time < exporter->first_time)
			exporter->first_time = sample->time;
		exporter->last_time = MAX(exporter->last_time, sample->time);
	}
	return exporter->format->sample(exporter, &weighed, series);
}

static int finish(struct profile *profile)
{
	struct exporter *exporter = (struct exporter *)profile;
	struct packer packer;
	int status;

	if (!exporter->series_count)
		return fail("there are no samples%s to export",
		            exporter->options.events ? " of that event" : "");
	packer_start(&packer, exporter->output, exporter->options.gzip);
	status = exporter->format->write(exporter, &packer);
	return packer_finish(&packer) ? -1 : status;
}

static void release(struct profile *profile)
{
	struct exporter *exporter = (struct exporter *)profile;

	exporter->format->release(exporter);
	timeline_free(&exporter->timeline);
	free(exporter->series);
	free(exporter->series_of_event);
}

struct stage *exporter_new(const struct export_format *format, struct export_options options,
                           struct output *output)
{
	static const struct profile_ops ops = {
		.describe = describe,
		.sample = take_sample,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct exporter *exporter = profile_new(&ops, format->size,
	                                        (struct profile_options){
							.symbols = options.symbols,
							.stacks = options.stacks,
							.detail = format->detail,
						});

	exporter->format = format;
	exporter->options = options;
	exporter->output = output;
	return &exporter->profile.stage;
}

bool series_counts_time(const struct exporter *exporter, size_t series)
{
	return !exporter->options.count && event_counts_time(series_event(exporter, series));
}

uint64_t exporter_start_date(const struct exporter *exporter)
{
	uint64_t date;

	return timeline_date(&exporter->timeline, exporter->first_time, &date) ? date : 0;
}
