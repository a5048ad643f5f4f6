/*
 * What the formats of perf-export share: which events are exported, and when the samples were
 * taken. A format makes a struct whose first member is `struct exporter`.
 */
#pragma once

#include "machine/timeline.h"
#include "profile/profile.h"
#include "report/export/export_options.h"
#include "report/export/packer.h"

/* An event that has samples, together with its variants on a hybrid CPU. */
struct series {
	uint32_t event; /* the index of the first variant */
	uint64_t samples;
	uint64_t weight;
};

struct exporter;

struct export_format {
	size_t size; /* of its struct */
	enum frame_detail detail;
	int (*sample)(struct exporter *exporter, const struct sample *sample, uint32_t series);
	int (*write)(struct exporter *exporter, struct packer *packer);
	void (*release)(struct exporter *exporter);
};

struct exporter {
	struct profile profile;
	const struct export_format *format;
	struct export_options options;
	struct output *output;

	struct series *series; /* in the order of their first samples */
	size_t series_count;
	uint32_t *series_of_event; /* plus one; 0 before its first sample */
	size_t event_count;

	uint64_t first_time; /* both are 0 if no sample has a time */
	uint64_t last_time;
	struct timeline timeline;
};

struct stage *exporter_new(const struct export_format *format, struct export_options options,
                           struct output *output);

static inline const struct event *series_event(const struct exporter *exporter, size_t series)
{
	return &exporter->profile.stage.in->events[exporter->series[series].event];
}

/* Whether its weights are exported as nanoseconds. */
bool series_counts_time(const struct exporter *exporter, size_t series);

/* When the first sample was taken, in nanoseconds since 1970, or 0 if that is not known. */
uint64_t exporter_start_date(const struct exporter *exporter);
