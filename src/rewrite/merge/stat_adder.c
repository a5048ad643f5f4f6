#include "rewrite/merge/stat_adder.h"

#include "base/memory.h"
#include "machine/counters.h"

struct stream {
	struct counters counters;
	uint64_t interval; /* the number of the one that its last round ended */
	bool ended;
};

struct interval {
	uint64_t number;
	uint64_t time;
	bool final;
	struct table gains; /* of struct stat_value, by its key */
};

struct stat_adder {
	const struct merge_inputs *inputs;
	const struct preamble *out;
	struct stage *to;
	struct stream *streams; /* by input */
	bool configured;
	struct table intervals; /* those not sent yet, by number */
	struct table totals;    /* of struct stat_value, by its key */
};

static void add_value(struct table *sums, struct stat_value value)
{
	struct stat_value *sum = table_obtain(sums, BYTES_OF(value.key), sizeof(*sum));

	*sum = (struct stat_value){ value.key, count_plus(sum->count, value.count) };
}

/* perf ends a round a little after its interval does, and the last round before. */
static uint64_t interval_ended_at(const struct stat_adder *adder, uint64_t time)
{
	uint64_t length = stat_config_interval(adder->out->facts.stat_config);

	return length ? time / length + (time % length > length / 4) : 0;
}

static void take_round(struct stat_adder *adder, const struct merge_input *input,
                       const uint8_t *record)
{
	struct stream *stream = &adder->streams[input->index];
	uint64_t time = stat_round_time(record);
	struct interval *interval;

	stream->interval = MAX(stream->interval + 1, interval_ended_at(adder, time));
	interval = table_obtain(&adder->intervals, BYTES_OF(stream->interval), sizeof(*interval));
	interval->number = stream->interval;
	interval->time = MAX(interval->time, time);
	interval->final = stat_round_is_final(record);
	for (size_t i = 0; i < stream->counters.round_size; i++) {
		const struct stat_counter *stat = stream->counters.round[i];
		uint32_t event = input->events[id_event(input->preamble, stat->key.id)->index];
		struct stat_value gain = { stat->key, stat->gain };

		gain.key.id = event_first_id(&adder->out->events[event]);
		add_value(&interval->gains, gain);
	}
}

int stat_adder_take(struct stat_adder *adder, size_t input, const uint8_t *record)
{
	counters_update(&adder->streams[input].counters, adder->inputs->all[input].preamble,
	                record);
	if (record_type(record) == RECORD_STAT_ROUND)
		take_round(adder, &adder->inputs->all[input], record);
	if (record_type(record) != RECORD_STAT_CONFIG || adder->configured)
		return 0;
	adder->configured = true;
	return stage_record(adder->to, record);
}

static void release_interval(void *interval)
{
	table_clear(&((struct interval *)interval)->gains, NULL);
}

static int send_interval(struct stat_adder *adder, struct interval *interval)
{
	struct buffer records = { 0 };
	int status;

	TABLE_FOR_EACH(struct stat_value, gain, &interval->gains)
		add_value(&adder->totals, *gain);
	TABLE_FOR_EACH(struct stat_value, total, &adder->totals)
		stat_build(&records, total);
	stat_round_add(&records, interval->final, interval->time, adder->out->facts.stat_config);
	status = stage_records(adder->to, buffer_bytes(&records));
	buffer_free(&records);
	release_interval(interval);
	table_remove(&adder->intervals, interval);
	return status;
}

static int compare_intervals(const void *a, const void *b)
{
	return COMPARE((*(struct interval *const *)a)->number,
	               (*(struct interval *const *)b)->number);
}

static int send_up_to(struct stat_adder *adder, uint64_t last)
{
	struct interval **due = NULL;
	size_t count = 0;
	int status = 0;

	TABLE_FOR_EACH(struct interval, interval, &adder->intervals)
		if (interval->number <= last)
			*APPEND(due, count) = interval;
	sort_array(due, count, sizeof(struct interval *), compare_intervals);
	for (size_t i = 0; i < count && !status; i++)
		status = send_interval(adder, due[i]);
	free(due);
	return status;
}

bool stat_adder_slowest_input(const struct stat_adder *adder, size_t *input)
{
	const struct stream *slowest = NULL;

	for (size_t i = 0; i < adder->inputs->count; i++) {
		const struct stream *stream = &adder->streams[i];

		if (!stream->ended && (!slowest || stream->interval < slowest->interval)) {
			slowest = stream;
			*input = i;
		}
	}
	return slowest;
}

int stat_adder_advance(struct stat_adder *adder, size_t input, bool ended)
{
	size_t slowest = 0;

	adder->streams[input].ended = ended;
	if (ended && counters_round_is_open(&adder->streams[input].counters))
		note("%s: " STAT_UNCLOSED_NOTE, adder->inputs->all[input].name);
	if (!stat_adder_slowest_input(adder, &slowest))
		return send_up_to(adder, UINT64_MAX);
	return send_up_to(adder, adder->streams[slowest].interval);
}

struct stat_adder *stat_adder_new(const struct merge_inputs *inputs, const struct preamble *out,
                                  struct stage *to)
{
	struct stat_adder *adder = alloc_zeroed(1, sizeof(*adder));

	*adder = (struct stat_adder){ .inputs = inputs, .out = out, .to = to };
	adder->streams = alloc_zeroed(inputs->count, sizeof(*adder->streams));
	return adder;
}

void stat_adder_free(struct stat_adder *adder)
{
	if (!adder)
		return;
	for (size_t i = 0; i < adder->inputs->count; i++)
		counters_free(&adder->streams[i].counters);
	table_clear(&adder->intervals, release_interval);
	table_clear(&adder->totals, NULL);
	free(adder->streams);
	free(adder);
}
