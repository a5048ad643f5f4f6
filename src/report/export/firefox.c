#include "report/export/firefox.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "query/event_kind.h"
#include "report/export/firefox_tables.h"
#include "report/export/json_columns.h"
#include "report/export/tracks.h"

/* The profiler upgrades an older version as it loads it, so this need not follow its releases. */
#define FORMAT_VERSIONS "\"version\":33,\"preprocessedProfileVersion\":66"

enum { NS_PER_US = 1000 };

struct firefox {
	struct exporter exporter;
	struct tracks tracks;
	struct table process_names; /* a pointer to a name, by pid */
};

static int take_sample(struct exporter *exporter, const struct sample *sample, uint32_t series)
{
	struct tracks *tracks = &((struct firefox *)exporter)->tracks;
	struct track *track =
		tracks_obtain(tracks, (struct track_key){ sample->pid, sample->tid, series });
	struct point point = { sample->time, sample->weight, sample->stack->id };

	/* It stands at the latest time so far. If there is none, samples are a millisecond apart.
	 */
	if (!is_real_time(point.time))
		point.time = exporter->last_time ? exporter->last_time
		                                 : track->length * NS_PER_MILLISECOND;
	return track_add(tracks, track, point, sample->comm);
}

enum column { COLUMN_STACK, COLUMN_TIME, COLUMN_TIME_WEIGHT, COLUMN_WEIGHT, COLUMN_CPU };

struct writer {
	struct firefox *firefox;
	struct packer *packer;
	uint32_t *stack_rows;
	struct buffer loaded;
	size_t row;    /* in the column that is being written */
	uint64_t time; /* of the row before, or the start */
};

static void write_cell(struct writer *writer, enum column column, const struct point *point)
{
	struct packer *packer = writer->packer;

	json_separate(packer, writer->row++);
	switch (column) {
	case COLUMN_STACK:
		text_add_decimal(&packer->pending, writer->stack_rows[point->stack]);
		break;
	case COLUMN_TIME:
		json_add_milliseconds(packer, point->time - MIN(point->time, writer->time));
		writer->time = MAX(point->time, writer->time);
		break;
	case COLUMN_TIME_WEIGHT:
		json_add_milliseconds(packer, point->weight);
		break;
	case COLUMN_WEIGHT:
		text_add_decimal(&packer->pending, point->weight);
		break;
	case COLUMN_CPU:
		text_add_decimal(&packer->pending, point->weight / NS_PER_US);
		break;
	}
}

static void write_cells(struct writer *writer, enum column column, const struct buffer *points)
{
	for (size_t at = 0; at < points->size; at += sizeof(struct point))
		write_cell(writer, column, (const struct point *)(points->data + at));
}

static int write_column(struct writer *writer, const struct track *track, const char *name,
                        enum column column)
{
	writer->row = 0;
	writer->time = writer->firefox->exporter.first_time;
	json_start_column(writer->packer, name);
	for (size_t part = 0; part <= track->chunk_count; part++) {
		if (track_read(&writer->firefox->tracks, track, part, &writer->loaded))
			return -1;
		write_cells(writer, column, &writer->loaded);
	}
	json_add(writer->packer, "]");
	return 0;
}

/* With "threadCPUDelta", the track is drawn empty where the thread did not run. */
static int write_samples(struct writer *writer, const struct track *track)
{
	const struct exporter *exporter = &writer->firefox->exporter;
	bool is_time = series_counts_time(exporter, track->key.series);
	bool on_cpu = is_time && event_counts_cpu_time(series_event(exporter, track->key.series));

	json_start_table(writer->packer, "samples", track->length);
	json_add(writer->packer,
	         is_time ? ",\"weightType\":\"tracing-ms\"" : ",\"weightType\":\"samples\"");
	if (write_column(writer, track, "stack", COLUMN_STACK) ||
	    write_column(writer, track, "timeDeltas", COLUMN_TIME) ||
	    write_column(writer, track, "weight", is_time ? COLUMN_TIME_WEIGHT : COLUMN_WEIGHT) ||
	    (on_cpu && write_column(writer, track, "threadCPUDelta", COLUMN_CPU)))
		return -1;
	json_add(writer->packer, "}");
	return 0;
}

/* A process is named after its main thread or, if that has no samples, after its first. */
static const struct name **process_name(struct firefox *firefox, const struct track *track)
{
	return table_obtain(&firefox->process_names, BYTES_OF(track->key.pid),
	                    sizeof(struct name *));
}

static void name_processes(struct firefox *firefox)
{
	TABLE_FOR_EACH(struct track, track, &firefox->tracks.all)
		if (!*process_name(firefox, track) || track->key.pid == track->key.tid)
			*process_name(firefox, track) = track->comm;
}

/* A process has one main track, and the profiler tells tracks apart by their "tid". */
static void write_identity(struct firefox *firefox, struct packer *packer,
                           const struct track *track)
{
	const struct exporter *exporter = &firefox->exporter;
	const struct track_key *key = &track->key;
	char *name = exporter->series_count == 1
	                     ? copy_string(track->comm->text)
	                     : format_string("%s (%s)", track->comm->text,
	                                     series_event(exporter, key->series)->name);

	json_add(packer, "\"name\":");
	json_add_text(packer, name);
	free(name);
	json_add(packer, ",\"processName\":");
	json_add_text(packer, (*process_name(firefox, track))->text);
	buffer_printf(&packer->pending, ",\"isMainThread\":%s,\"pid\":\"%d\",\"tid\":\"%d",
	              key->pid == key->tid && !key->series ? "true" : "false", (int)key->pid,
	              (int)key->tid);
	if (key->series)
		buffer_printf(&packer->pending, ".%u", key->series);
	json_add(packer, "\"");
}

static int write_track(struct writer *writer, const struct track *track)
{
	struct packer *packer = writer->packer;

	json_add(packer, "{");
	write_identity(writer->firefox, packer, track);
	json_add(
		packer,
		",\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":"
		"null,"
		"\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
		"\"markers\":{\"length\":0,\"data\":[],\"name\":[],\"startTime\":[],\"endTime\":[],"
		"\"phase\":[],\"category\":[]}");
	if (write_samples(writer, track))
		return -1;
	json_add(packer, "}");
	return 0;
}

static const struct track *longest_track(const struct firefox *firefox)
{
	const struct track *longest = table_first(&firefox->tracks.all);

	TABLE_FOR_EACH(struct track, track, &firefox->tracks.all)
		if (track->length > longest->length)
			longest = track;
	return longest;
}

/* The usual time between two samples of a thread that is running. */
static uint64_t interval(const struct exporter *exporter, const struct track *track)
{
	const struct event *event = series_event(exporter, track->key.series);
	uint64_t period = MAX(event->attr.period, 1);

	if (event->attr.flags & ATTR_FREQ)
		return NS_PER_SECOND / period;
	return event_counts_cpu_time(event)
	               ? period
	               : (track->last_time - track->first_time) / track->length;
}

static void write_feature(struct packer *packer, const char *name, struct bytes text)
{
	if (!text.size)
		return;
	buffer_printf(&packer->pending, ",\"%s\":", name);
	text_add_json(&packer->pending, text);
}

/* "symbolicated" keeps the profiler from asking a server for names. */
static void write_meta(struct firefox *firefox, struct packer *packer)
{
	const struct exporter *exporter = &firefox->exporter;
	const struct preamble *preamble = exporter->profile.stage.in;
	const struct track *longest = longest_track(firefox);

	json_add(packer, "\"meta\":{" FORMAT_VERSIONS ",\"categories\":" FIREFOX_CATEGORIES
	                 ",\"symbolicated\":true,\"symbolicationNotSupported\":true,"
	                 "\"importedFrom\":\"Linux "
	                 "perf\",\"processType\":0,\"stackwalk\":1,\"markerSchema\":[],"
	                 "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
	                 "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\","
	                 "\"threadCPUDelta\":\"\\u00b5s\"},"
	                 "\"product\":");
	json_add_text(packer, (*process_name(firefox, longest))->text);
	write_feature(packer, "CPUName", preamble_text(preamble, FEATURE_CPUDESC));
	write_feature(packer, "abi", preamble_text(preamble, FEATURE_ARCH));
	json_add(packer, ",\"interval\":");
	json_add_milliseconds(packer, MAX(interval(exporter, longest), NS_PER_US));
	json_add(packer, ",\"startTime\":");
	json_add_milliseconds(packer, exporter_start_date(exporter));
	json_add(packer, "}");
}

static int write_profile(struct exporter *exporter, struct packer *packer)
{
	struct firefox *firefox = (struct firefox *)exporter;
	struct writer writer = { .firefox = firefox, .packer = packer };
	size_t count = 0;
	int status = 0;

	name_processes(firefox);
	json_add(packer, "{");
	write_meta(firefox, packer);
	writer.stack_rows = firefox_write_tables(&exporter->profile.stacks, packer);
	json_start_column(packer, "threads");
	TABLE_FOR_EACH(struct track, track, &firefox->tracks.all) {
		json_separate(packer, count++);
		status = track_sort(&firefox->tracks, track) ? -1 : write_track(&writer, track);
		if (status)
			break;
	}
	json_add(packer, "]}\n");
	free(writer.stack_rows);
	buffer_free(&writer.loaded);
	return status;
}

static void release(struct exporter *exporter)
{
	struct firefox *firefox = (struct firefox *)exporter;

	tracks_free(&firefox->tracks);
	table_clear(&firefox->process_names, NULL);
}

const struct export_format firefox_format = {
	.size = sizeof(struct firefox),
	.detail = FRAMES_BY_LINE,
	.sample = take_sample,
	.write = write_profile,
	.release = release,
};
