#include "machine/restater.h"

#include "format/feature.h"
#include "machine/telling.h"

/* Two markers in a row make perf act on all that it has. */
enum { MARKERS_TO_DRAIN = 2 };

void restater_init(struct restater *restater, struct narration *narration, struct stage *to)
{
	bool follows = narration->mode == RESTATE_EARLIER;

	*restater = (struct restater){
		.told.knowers = &narration->knowers,
		.narration = narration,
		.to = to,
		.last_map_missed = follows ? narration->machine->map_changes : UINT64_MAX,
		.last_naming_missed = follows ? narration->machine->threads.namings : UINT64_MAX,
		.last_update_missed = follows ? narration->ledger.updates : UINT64_MAX,
	};
}

void restater_free(struct restater *restater)
{
	told_free(&restater->told);
	table_clear(&restater->paths, NULL);
	table_clear(&restater->cgroups, NULL);
}

static int send_told(struct restater *restater)
{
	struct bytes records = buffer_bytes(&restater->narration->made);

	restater->narration->made.size = 0;
	return stage_records(restater->to, records);
}

static int send_samples(struct restater *restater, struct bytes samples)
{
	const uint8_t *end = samples.data + samples.size;
	const uint8_t *unsent = samples.data;
	struct bytes rest = samples;

	restater->markers_due = MARKERS_TO_DRAIN;
	/* One that began with the recording has missed nothing. */
	if (!restater->last_update_missed && !restater->last_naming_missed)
		return stage_samples(restater->to, samples);
	for (const uint8_t *needy; (needy = tell_for_samples(restater, rest)); unsent = needy) {
		if (stage_samples(restater->to, bytes_at(unsent, (size_t)(needy - unsent))) ||
		    send_told(restater))
			return -1;
		rest = bytes_from(bytes_at(needy, (size_t)(end - needy)), record_size(needy));
	}
	return stage_samples(restater->to, bytes_at(unsent, (size_t)(end - unsent)));
}

/* The samples from the moment on at which the clock data was measured. */
static struct bytes samples_dated_by(const struct preamble *preamble, const uint8_t *record,
                                     struct bytes samples)
{
	struct clock_data clock;

	if (!preamble_clock(preamble, &clock) ||
	    !clock_data_parse(feature_record_body(record), &clock))
		return samples;
	while (samples.size && sample_time(preamble, samples.data) < clock.clock_ns)
		samples = bytes_from(samples, record_size(samples.data));
	return samples;
}

/*
 * The markers make perf date the samples that it still holds first. They also end a piece's
 * opening, in which this would replace the clock data by which a merge knows the recording.
 */
static int send_clock_data(struct restater *restater, const uint8_t *record,
                           const uint8_t *next_sample)
{
	if (!restater->has_begun && tell_for_samples(restater, record_bytes(next_sample)) &&
	    send_told(restater))
		return -1;
	for (restater->markers_due = MARKERS_TO_DRAIN; restater->markers_due;)
		if (restater_mark(restater))
			return -1;
	return stage_record(restater->to, record);
}

int restater_samples(struct restater *restater, struct bytes samples)
{
	const struct ledger *ledger = &restater->narration->ledger;
	uint64_t *known = &restater->clock_data_count;

	if (restater_catch_up(restater))
		return -1;
	for (; *known < ledger->clock_data_count; ++*known) {
		const uint8_t *record;
		struct bytes later;

		if (ledger->clock_data_count - *known > CLOCK_DATA_KEPT)
			*known = ledger->clock_data_count - CLOCK_DATA_KEPT;
		record = ledger->clock_data[*known % CLOCK_DATA_KEPT].data;
		later = samples_dated_by(restater->narration->machine->files.preamble, record,
		                         samples);
		if (!later.size)
			break;
		if (send_samples(restater, bytes_at(samples.data, samples.size - later.size)) ||
		    send_clock_data(restater, record, later.data))
			return -1;
		samples = later;
	}
	return send_samples(restater, samples);
}

int restater_record(struct restater *restater, const uint8_t *record)
{
	if (restater_catch_up(restater))
		return -1;
	restater->markers_due = MARKERS_TO_DRAIN;
	if (is_kernel_record(record))
		tell_for_record(restater, record);
	return send_told(restater) ? -1 : stage_record(restater->to, record);
}

int restater_mark(struct restater *restater)
{
	if (!restater->markers_due)
		return 0;
	restater->markers_due--;
	return stage_record(restater->to, finished_round_record);
}

int restater_catch_up(struct restater *restater)
{
	const struct ledger *ledger = &restater->narration->ledger;
	uint64_t known = restater->standing_count;

	if (known == ledger->standing_count)
		return 0;
	restater->standing_count = ledger->standing_count;
	TABLE_FOR_EACH(struct standing_record, standing, &ledger->standing) {
		if (standing->number > known && stage_record(restater->to, standing->record.data))
			return -1;
	}
	return 0;
}

int restater_offer_build_id(struct restater *restater, const uint8_t *record)
{
	bool *is_sent = table_find(&restater->paths, bytes_of_string(build_id_path(record)));

	if (!is_sent || *is_sent)
		return 0;
	*is_sent = true;
	return stage_record(restater->to, record);
}
