#include "rewrite/split/time_splitter.h"

#include "machine/audience.h"

#include <inttypes.h>

enum {
	/* A piece's size is looked at again once samples have taken this share of its room. */
	SLICES_PER_ROOM = 16,
	/* Of the features that end a file, beside those that it starts with. */
	BUILD_ID_ENTRY_SIZE = 164,
	CLOSING_SIZE = 512,
};

/* Counts what goes to the piece, restated records too. */
struct meter {
	struct stage stage;
	uint64_t bytes;
};

struct time_splitter {
	struct stage stage;
	struct piece_set *set;
	struct piece_limits limits;
	struct audience audience;
	uint64_t origin; /* the time of the first sample */
	bool has_closed_any;
	bool distrusts_markers;

	/* Of the open piece. */
	struct piece piece;
	struct restater restater;
	struct meter meter;
	uint64_t end;       /* of its interval; 0 until it has a sample */
	uint64_t own_bytes; /* that came from the input */
	uint64_t header_size;
	uint64_t look_at; /* it cannot be full until the meter says this */
	bool has_data;
	bool has_news; /* of something that happened, as a loss is */
};

static int meter_samples(struct stage *stage, struct bytes samples)
{
	((struct meter *)stage)->bytes += samples.size;
	return stage_samples(stage->next, samples);
}

static int meter_record(struct stage *stage, const uint8_t *record)
{
	((struct meter *)stage)->bytes += record_type(record) == RECORD_BUILD_ID
	                                          ? record_size(record) + BUILD_ID_ENTRY_SIZE
	                                          : record_size(record);
	return stage_record(stage->next, record);
}

static int open_piece(struct time_splitter *splitter)
{
	static const struct stage_ops ops = { .samples = meter_samples, .record = meter_record };
	uint64_t size = splitter->limits.size;

	if (splitter->piece.stages)
		return 0;
	if (piece_open(&splitter->piece, splitter->set, NULL))
		return -1;
	splitter->meter =
		(struct meter){ .stage = { .ops = &ops, .next = splitter->piece.stages } };
	audience_admit(&splitter->audience, &splitter->restater, &splitter->meter.stage);
	splitter->header_size = output_size(&splitter->piece.sink.output);
	splitter->end = splitter->own_bytes = splitter->look_at = 0;
	splitter->has_data = splitter->has_news = false;
	if (size && size < 3 * splitter->header_size + CLOSING_SIZE)
		return fail("--size must be at least %" PRIu64
		            "k, since each piece repeats the recording's header",
		            (3 * splitter->header_size + CLOSING_SIZE) / KIB + 1);
	return 0;
}

static int close_piece(struct time_splitter *splitter, enum ending ending)
{
	int status = ending == ENDING_FAILED ? 0 : restater_catch_up(&splitter->restater);

	audience_dismiss(&splitter->audience);
	splitter->has_closed_any = true;
	splitter->has_data = false;
	splitter->end = 0;
	return piece_close(&splitter->piece, splitter->set, status ? ENDING_FAILED : ending) |
	       status;
}

int time_splitter_cut(struct stage *stage)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;

	return splitter->has_data ? close_piece(splitter, ENDING_WELL) : 0;
}

/*
 * Only a flush shows how well the records compress. A piece takes some of the input even if its
 * maps alone fill it, or there would be one for each sample.
 */
static int make_room(struct time_splitter *splitter, size_t wanted)
{
	uint64_t size = splitter->limits.size;
	uint64_t used;

	if (!size || !splitter->piece.stages || splitter->meter.bytes + wanted <= splitter->look_at)
		return 0;
	if (stages_flush(splitter->piece.stages))
		return -1;
	used = output_size(&splitter->piece.sink.output) + splitter->header_size + CLOSING_SIZE +
	       BUILD_ID_ENTRY_SIZE * table_count(&splitter->restater.paths);
	/* The last part is left for the maps of a process that comes just then. */
	size -= size / 64;
	if (used + MAX(wanted, size / 64) > size && splitter->own_bytes >= size / 8)
		return close_piece(splitter, ENDING_WELL);
	splitter->look_at = splitter->meter.bytes + (used < size ? size - used : size / 8);
	return 0;
}

static bool is_past_end(const struct time_splitter *splitter, uint64_t time)
{
	return time >= splitter->end && is_real_time(time);
}

/* Leaves the piece open that is to take this sample or context switch. */
static int choose_piece(struct time_splitter *splitter, const uint8_t *record)
{
	uint64_t time = record_time(splitter->stage.in, record);
	uint64_t interval = splitter->limits.interval;

	if (splitter->end && is_past_end(splitter, time) && close_piece(splitter, ENDING_WELL))
		return -1;
	if (make_room(splitter, record_size(record)) || open_piece(splitter))
		return -1;
	splitter->has_data = true;
	if (splitter->end || !is_real_time(time))
		return 0;
	splitter->origin = splitter->origin ? splitter->origin : time;
	time = MAX(time, splitter->origin);
	splitter->end = UINT64_MAX;
	if (interval && interval < UINT64_MAX - time)
		splitter->end = time + interval - (time - splitter->origin) % interval;
	return 0;
}

/* The first sample, and those after it that certainly belong to the same piece. */
static struct bytes first_slice(const struct time_splitter *splitter, struct bytes samples)
{
	uint64_t room = splitter->look_at - MIN(splitter->look_at, splitter->meter.bytes);
	size_t most =
		splitter->limits.size ? MIN(samples.size, room / SLICES_PER_ROOM) : samples.size;
	size_t size = record_size(samples.data);

	if (splitter->end == UINT64_MAX && most == samples.size)
		return samples;
	while (size < most &&
	       !is_past_end(splitter, sample_time(splitter->stage.in, samples.data + size)))
		size += record_size(samples.data + size);
	return bytes_at(samples.data, size);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;

	while (samples.size) {
		struct bytes slice;

		if (choose_piece(splitter, samples.data))
			return -1;
		slice = first_slice(splitter, samples);
		splitter->own_bytes += slice.size;
		if (restater_samples(&splitter->restater, slice))
			return -1;
		samples = bytes_from(samples, slice.size);
	}
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;
	uint32_t type = record_type(record);

	if (type == RECORD_FINISHED_ROUND)
		return splitter->piece.stages && !splitter->distrusts_markers
		               ? restater_mark(&splitter->restater)
		               : 0;
	if (type == RECORD_AUXTRACE)
		return fail("a hardware trace cannot be split, since it is decoded from its start");
	if (is_standing_record(record) || type == RECORD_BUILD_ID)
		return audience_take(&splitter->audience, record);
	if (type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE
	            ? choose_piece(splitter, record)
	            : make_room(splitter, record_size(record)) || open_piece(splitter))
		return -1;
	/* What a recording opens with has no time, and goes with the first samples. */
	if (record_time(stage->in, record))
		splitter->own_bytes += record_size(record);
	splitter->has_news |= !describes_machine(record);
	if (audience_take(&splitter->audience, record))
		return -1;
	return describes_machine(record) ? 0 : restater_record(&splitter->restater, record);
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return RESTATER_NEEDS;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;
	struct preamble *old;
	int status;

	if (piece_set_describe(splitter->set, stage->in, &old))
		return -1;
	audience_describe(&splitter->audience, stage->machine);
	if (splitter->limits.interval && !preamble_samples(stage->in, SAMPLE_TIME))
		status = fail("-I needs samples with times; `perf record -T` adds them");
	else
		status = before ? stage_describe(splitter->piece.stages, splitter->set->preamble)
		                : open_piece(splitter);
	preamble_free(old);
	return status;
}

static int flush(struct stage *stage)
{
	return stages_flush(((struct time_splitter *)stage)->piece.stages);
}

static void release(struct stage *stage)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;

	audience_free(&splitter->audience);
	piece_discard(&splitter->piece);
}

struct stage *time_splitter_new(struct piece_set *set, struct piece_limits limits)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.flush = flush,
		.release = release,
	};
	struct time_splitter *splitter = stage_new(&ops, sizeof(*splitter), NULL);

	splitter->set = set;
	splitter->limits = limits;
	splitter->audience.narration.mode = RESTATE_EARLIER;
	return &splitter->stage;
}

/* A last piece that only sees the threads out would push one with samples out of --keep. */
int time_splitter_conclude(struct stage *stage, enum ending ending)
{
	struct time_splitter *splitter = (struct time_splitter *)stage;

	if (!splitter->piece.stages ||
	    (splitter->has_closed_any && !splitter->has_data && !splitter->has_news))
		return 0;
	return close_piece(splitter, ending);
}

uint64_t time_splitter_deadline(const struct stage *stage)
{
	return ((const struct time_splitter *)stage)->end;
}

void time_splitter_distrust_markers(struct stage *stage, bool distrusted)
{
	((struct time_splitter *)stage)->distrusts_markers = distrusted;
}
