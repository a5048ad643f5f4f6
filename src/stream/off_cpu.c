#include "stream/off_cpu.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"

/* Some perfs pack the tid before the pid, except in their totals. */
enum id_order { ORDER_UNKNOWN, ORDER_PID_FIRST, ORDER_TID_FIRST };

struct unpacker {
	struct stage stage;
	bool *packed; /* by event */
	size_t event_count;
	struct buffer chain;
	bool told_of_damage;

	enum id_order id_order;
	struct table threads; /* until that is known: the PART_TID of each live thread */
};

struct wait {
	uint64_t ids; /* as PART_TID has them */
	uint64_t length;
	uint64_t ip;
	uint64_t cgroup;
	struct bytes chain;
};

/* perf goes by the name too: other BPF programs have raw data of their own. */
static bool is_packed(const struct event *event)
{
	return event->attr.type == PMU_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT &&
	       event->attr.sample_type & SAMPLE_RAW && !strcmp(event->name, "offcpu-time");
}

bool packs_off_cpu_samples(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (is_packed(event))
			return true;
	return false;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct unpacker *unpacker = (struct unpacker *)stage;
	struct preamble *out = preamble_copy(stage->in);

	(void)before;
	for (size_t i = 0; i < out->event_count; i++) {
		struct attr *attr = &out->events[i].attr;

		if (i == unpacker->event_count)
			*APPEND(unpacker->packed, unpacker->event_count) =
				is_packed(&out->events[i]);
		if (unpacker->packed[i])
			attr->sample_type = (attr->sample_type & ~SAMPLE_RAW) | SAMPLE_PERIOD |
			                    SAMPLE_CALLCHAIN;
	}
	return stage_publish(stage, out);
}

/* The raw data: u32 pid, u32 tid, u64 length, a call chain with its count, u64 cgroup. */
static bool parse_wait(struct unpacker *unpacker, struct bytes raw, struct wait *wait)
{
	struct cursor cursor = { .rest = raw, .big_endian = unpacker->stage.in->origin.big_endian };

	wait->ids = cursor_u32(&cursor);
	wait->ids |= (uint64_t)cursor_u32(&cursor) << 32;
	wait->length = cursor_u64(&cursor);
	wait->ip = 0;
	chain_begin(&unpacker->chain);
	for (uint64_t left = cursor_u64(&cursor); left && !cursor.overrun; left--) {
		uint64_t word = cursor_u64(&cursor);

		buffer_add_u64(&unpacker->chain, word);
		if (!wait->ip && word < CONTEXT_FIRST)
			wait->ip = word;
	}
	wait->chain = chain_end(&unpacker->chain);
	wait->cgroup = cursor_u64(&cursor);
	return !cursor.overrun;
}

/* The first wait of a known thread, other than a process's main one, shows the order. */
static uint64_t put_pid_first(struct unpacker *unpacker, uint64_t ids)
{
	uint64_t exchanged = ids << 32 | ids >> 32;

	if (!unpacker->id_order && ids != exchanged) {
		if (table_find(&unpacker->threads, BYTES_OF(ids)))
			unpacker->id_order = ORDER_PID_FIRST;
		else if (table_find(&unpacker->threads, BYTES_OF(exchanged)))
			unpacker->id_order = ORDER_TID_FIRST;
	}
	return unpacker->id_order == ORDER_TID_FIRST ? exchanged : ids;
}

static int unpack(struct unpacker *unpacker, const struct event *event, const uint8_t *sample)
{
	struct stage *stage = &unpacker->stage;
	struct sample_parts parts;
	struct wait wait;

	sample_split(&event->plan, sample, &parts);
	if (!parse_wait(unpacker, raw_contents(sample_parts_get(&parts, PART_RAW)), &wait)) {
		if (!unpacker->told_of_damage)
			note("some offcpu-time samples are cut short, and get no thread or weight");
		unpacker->told_of_damage = true;
		chain_begin(&unpacker->chain);
		wait = (struct wait){ .ids = UINT64_MAX, .chain = chain_end(&unpacker->chain) };
	}
	if (!is_off_cpu_total(sample_parts_word(&parts, PART_TIME, 0)))
		wait.ids = put_pid_first(unpacker, wait.ids);
	parts.misc = (uint16_t)((parts.misc & ~MISC_CPUMODE) | CPUMODE_USER);
	sample_parts_set_word(&parts, PART_IP, wait.ip);
	sample_parts_set_word(&parts, PART_TID, wait.ids);
	sample_parts_set_word(&parts, PART_PERIOD, wait.length);
	sample_parts_set_word(&parts, PART_CGROUP, wait.cgroup);
	sample_parts_set(&parts, PART_CALLCHAIN, wait.chain);
	return sample_join(&stage->out->events[event->index].plan, &parts, &stage->made);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct unpacker *unpacker = (struct unpacker *)stage;
	const uint8_t *unsent = samples.data;

	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(stage->in, sample);

		if (!unpacker->packed[event->index])
			continue;
		if (stage_samples(stage->next, bytes_at(unsent, (size_t)(sample - unsent))) ||
		    unpack(unpacker, event, sample) || stage_send_made_samples(stage))
			return -1;
		unsent = sample + record_size(sample);
	}
	return stage_samples(stage->next, bytes_from(samples, (size_t)(unsent - samples.data)));
}

static void track_thread(struct table *threads, uint32_t pid, uint32_t tid, bool alive)
{
	uint64_t ids = pid | (uint64_t)tid << 32;
	void *entry = table_obtain(threads, BYTES_OF(ids), 0);

	if (!alive)
		table_remove(threads, entry);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct unpacker *unpacker = (struct unpacker *)stage;
	uint32_t type = record_type(record);

	if (!unpacker->id_order && type == RECORD_COMM)
		track_thread(&unpacker->threads, body_pid(record), body_tid(record), true);
	else if (!unpacker->id_order && (type == RECORD_FORK || type == RECORD_EXIT))
		track_thread(&unpacker->threads, task_parse(record).pid, task_parse(record).tid,
		             type == RECORD_FORK);
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	struct unpacker *unpacker = (struct unpacker *)stage;

	free(unpacker->packed);
	buffer_free(&unpacker->chain);
	table_clear(&unpacker->threads, NULL);
}

struct stage *off_cpu_unpacker_new(struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.release = release,
	};

	return stage_new(&ops, sizeof(struct unpacker), next);
}
