#include "machine/counters.h"

#include "base/memory.h"
#include "format/bodies.h"

struct thread_counters {
	struct table by_id;
	bool exited;
};

/* An event named through sysfs, as in cpu_core/cycles/, has the PMU's own number for it. */
static enum counter_role raw_role(const struct preamble *preamble, const struct attr *attr)
{
	struct bytes pmu = pmu_name(preamble_feature(preamble, FEATURE_PMU_MAPPINGS), attr->type);
	struct bytes cpu = preamble_text(preamble, FEATURE_CPUID);
	bool amd = bytes_start_with(cpu, bytes_of_string("AuthenticAMD"));

	if (bytes_start_with(pmu, bytes_of_string("armv")))
		return attr->config == 0x11   ? COUNTS_CYCLES
		       : attr->config == 0x08 ? COUNTS_INSTRUCTIONS
		                              : COUNTS_OTHER;
	if ((attr->type != PMU_RAW && !bytes_start_with(pmu, bytes_of_string("cpu_"))) ||
	    (!amd && !bytes_start_with(cpu, bytes_of_string("GenuineIntel"))))
		return COUNTS_OTHER;
	return attr->config == (amd ? 0x76 : 0x3c) ? COUNTS_CYCLES
	       : attr->config == 0xc0              ? COUNTS_INSTRUCTIONS
	                                           : COUNTS_OTHER;
}

enum counter_role counter_role(const struct preamble *preamble, const struct event *event)
{
	if (!event)
		return COUNTS_OTHER;
	if (attr_is_hardware(&event->attr, HARDWARE_CYCLES))
		return COUNTS_CYCLES;
	if (attr_is_hardware(&event->attr, HARDWARE_INSTRUCTIONS))
		return COUNTS_INSTRUCTIONS;
	return event->attr.type >= PMU_RAW ? raw_role(preamble, &event->attr) : COUNTS_OTHER;
}

bool samples_have_ipc(const struct preamble *preamble)
{
	bool counted[COUNTS_INSTRUCTIONS + 1] = { false };
	bool group_read = false;

	FOR_EACH_EVENT(event, preamble) {
		counted[counter_role(preamble, event)] = true;
		group_read |=
			plan_has(&event->plan, PART_READ) && event->attr.read_format & READ_GROUP;
	}
	return group_read && counted[COUNTS_CYCLES] && counted[COUNTS_INSTRUCTIONS];
}

static void release_thread(void *thread)
{
	table_clear(&((struct thread_counters *)thread)->by_id, NULL);
}

static void forget_if_exited(struct counters *counters, uint32_t tid)
{
	struct thread_counters *thread = table_find(&counters->threads, BYTES_OF(tid));

	if (thread && tid != NO_PID && thread->exited) {
		if (thread->by_id.entries)
			memset(counters->recent, 0, sizeof(counters->recent));
		release_thread(thread);
		table_remove(&counters->threads, thread);
	}
}

static struct thread_counters *thread_of(struct counters *counters, uint32_t tid)
{
	return table_obtain(&counters->threads, BYTES_OF(tid), sizeof(struct thread_counters));
}

static struct counter *counter_of(struct counters *counters, struct counter_key key)
{
	size_t slot = (key.id + key.index + 16ull * key.tid) % RECENT_COUNTERS;

	if (!counters->recent[slot].counter || counters->recent[slot].key.id != key.id ||
	    counters->recent[slot].key.index != key.index ||
	    counters->recent[slot].key.tid != key.tid) {
		counters->recent[slot].key = key;
		counters->recent[slot].counter =
			table_obtain(&thread_of(counters, key.tid)->by_id, BYTES_OF(key),
		                     sizeof(struct counter));
	}
	return counters->recent[slot].counter;
}

static inline struct increase *advance(struct counters *counters, struct counter *counter,
                                       struct count reading)
{
	struct increase *increase;

	if (counters->count == counters->capacity)
		APPEND(counters->increases, counters->capacity);
	increase = &counters->increases[counters->count++];
	increase->reading = reading;
	increase->delta = count_minus(reading, counter->last);
	increase->counter = counter;
	counter->last = reading;
	return increase;
}

static void take_readings(struct counters *counters, const struct preamble *preamble,
                          const struct event *event, const uint8_t *record, size_t start,
                          uint32_t tid)
{
	uint64_t format = event->attr.read_format;

	for (size_t i = 0; i < readings_count(format, record + start); i++) {
		struct reading_offsets at = reading_locate(format, i, start);
		/* Without ids, the members are the events that follow the leader. */
		size_t index = MIN(event->index + i, preamble->event_count - 1);
		uint64_t id = at.id ? load64(record + at.id) : record_id(preamble, record);
		struct counter *counter = counter_of(
			counters, (struct counter_key){ id, at.id ? 0 : (uint32_t)index, tid });
		struct increase *increase = advance(counters, counter, reading_load(record, at));

		increase->id = id;
		increase->offsets = at;
		increase->event = at.id ? id_owner(preamble, id) : &preamble->events[index];
		if (!increase->event && !i && !event->ids.size)
			increase->event = event;
	}
}

static void begin_round(struct counters *counters)
{
	for (size_t i = 0; i < counters->round_size; i++) {
		counters->round[i]->gain = (struct count){ 0 };
		counters->round[i]->in_round = false;
	}
	counters->round_size = 0;
	counters->round_closed = false;
}

static void close_round(struct counters *counters)
{
	/* A round without a STAT of its own is empty. */
	if (counters->round_closed)
		begin_round(counters);
	counters->round_closed = true;
}

bool counters_round_is_open(const struct counters *counters)
{
	for (size_t i = 0; i < counters->round_size && !counters->round_closed; i++)
		if (counters->round[i]->gain.value || counters->round[i]->gain.enabled)
			return true;
	return false;
}

static void take_stat(struct counters *counters, const struct preamble *preamble,
                      const uint8_t *record)
{
	struct stat_value value = stat_parse(record);
	struct stat_counter *stat =
		table_obtain(&counters->stats, BYTES_OF(value.key), sizeof(*stat));
	struct increase *increase = advance(counters, &stat->counter, value.count);

	if (counters->round_closed)
		begin_round(counters);
	if (!stat->in_round)
		*APPEND(counters->round, counters->round_size) = stat;
	stat->in_round = true;
	stat->key = value.key;
	stat->gain = count_plus(stat->gain, increase->delta);
	increase->id = value.key.id;
	increase->event = id_event(preamble, value.key.id);
}

size_t counters_update(struct counters *counters, const struct preamble *preamble,
                       const uint8_t *record)
{
	uint32_t type = record_type(record);
	const struct event *event = type == RECORD_SAMPLE || type == RECORD_READ
	                                    ? record_event(preamble, record)
	                                    : NULL;
	/* An inherited counter's readings are each thread's own. */
	bool per_thread =
		event && (event->attr.flags & ATTR_INHERIT || !plan_has(&event->plan, PART_READ));

	counters->count = 0;
	if (event && type == RECORD_READ) {
		take_readings(counters, preamble, event, record, READ_READINGS_AT,
		              per_thread ? body_tid(record) : NO_PID);
	} else if (event && plan_has(&event->plan, PART_READ)) {
		uint64_t ids = sample_word(&event->plan, record, PART_TID, UINT64_MAX);

		take_readings(counters, preamble, event, record, event->plan.fixed_size,
		              per_thread ? (uint32_t)(ids >> 32) : NO_PID);
	} else if (type == RECORD_STAT) {
		take_stat(counters, preamble, record);
	} else if (type == RECORD_STAT_ROUND) {
		close_round(counters);
	} else if (type == RECORD_FORK) {
		forget_if_exited(counters, task_parse(record).tid);
	} else if (type == RECORD_EXIT && counters->threads.entries) {
		thread_of(counters, task_parse(record).tid)->exited = true;
		forget_if_exited(counters, exits_add(&counters->exits, task_parse(record).tid));
	}
	return counters->count;
}

void counters_free(struct counters *counters)
{
	table_clear(&counters->threads, release_thread);
	table_clear(&counters->stats, NULL);
	free(counters->increases);
	free(counters->round);
}

void increase_store(const struct increase *increase, uint8_t *record, struct count total)
{
	store(record + increase->offsets.value, 8, total.value);
	if (increase->offsets.enabled)
		store(record + increase->offsets.enabled, 8, total.enabled);
	if (increase->offsets.running)
		store(record + increase->offsets.running, 8, total.running);
}

void totals_to_increases(struct counters *totals, const struct preamble *preamble, uint8_t *record)
{
	counters_update(totals, preamble, record);
	for (size_t i = 0; i < totals->count; i++)
		increase_store(&totals->increases[i], record, totals->increases[i].delta);
}

void increases_to_totals(struct counters *totals, const struct preamble *preamble, uint8_t *record)
{
	counters_update(totals, preamble, record);
	for (size_t i = 0; i < totals->count; i++) {
		struct increase *increase = &totals->increases[i];

		increase->counter->kept = count_plus(increase->counter->kept, increase->reading);
		increase_store(increase, record, increase->counter->kept);
	}
}

double scaled_value(struct count count)
{
	double share = count.running && count.running < count.enabled
	                       ? (double)count.running / (double)count.enabled
	                       : 1;

	return (double)count.value / share;
}
