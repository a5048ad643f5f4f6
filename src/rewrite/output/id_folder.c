#include "rewrite/output/id_folder.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "machine/counters.h"
#include "stream/out/preamble_records.h"
#include "stream/translate.h"

struct id_folder {
	struct stage stage;
	struct translation translation;
	struct counters counters;
	struct table totals; /* of the folded counters, by event and thread */
};

static uint64_t folded_id(struct translation *translation, const struct event *event, uint64_t id)
{
	(void)translation;
	return event_fits_pipe(event) ? id : event_first_id(event);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct id_folder *folder = (struct id_folder *)stage;
	struct preamble *out = preamble_copy(stage->in);

	FOR_EACH_EVENT(event, out) {
		if (event_fits_pipe(event))
			continue;
		if (!before)
			note("%s has %zu ids, more than a pipe can list, so they become one; -o "
			     "FILE keeps them",
			     event->name, event_id_count(event));
		event->ids.size = 8;
	}
	folder->translation = (struct translation){ .from = stage->in, .to = out, .id = folded_id };
	return stage_publish(stage, out);
}

/* perf takes each id's readings for one running total, so folded ones are added up. */
static void fold_readings(struct id_folder *folder, const uint8_t *sample, uint8_t *copy)
{
	const struct preamble *in = folder->stage.in;
	bool per_thread = sample_event(in, sample)->attr.flags & ATTR_INHERIT;

	for (size_t i = 0; i < folder->counters.count; i++) {
		const struct increase *increase = &folder->counters.increases[i];
		const uint64_t key[] = { increase->event ? increase->event->index : 0,
			                 per_thread ? record_word(in, sample, PART_TID, 0) : 0 };
		struct count *total;

		if (!increase->event || event_fits_pipe(increase->event))
			continue;
		total = table_obtain(&folder->totals, BYTES_OF(key), sizeof(*total));
		*total = count_plus(*total, increase->delta);
		increase_store(increase, copy, *total);
	}
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct id_folder *folder = (struct id_folder *)stage;

	FOR_EACH_RECORD(sample, samples) {
		size_t start = stage->made.size;

		if (translate(&folder->translation, sample, &stage->made))
			return -1;
		if (counters_update(&folder->counters, stage->in, sample))
			fold_readings(folder, sample, stage->made.data + start);
	}
	return stage_send_made_samples(stage);
}

/* One id can no longer stand for one CPU or thread. */
static void trim_id_index(struct stage *stage, const uint8_t *record)
{
	struct buffer *out = &stage->made;
	size_t kept = 0;

	record_begin(out, RECORD_ID_INDEX, 0);
	buffer_add_u64(out, 0);
	for (size_t i = 0; i < id_index_count(record); i++) {
		struct id_index_entry entry = id_index_entry(record, i);

		if (event_fits_pipe(id_owner(stage->in, entry.id))) {
			buffer_add(out, BYTES_OF(entry));
			kept++;
		}
	}
	store(out->data + RECORD_HEADER_SIZE, 8, kept);
	record_end(out, 0);
	out->size = kept ? out->size : 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	if (record_type(record) == RECORD_ID_INDEX)
		trim_id_index(stage, record);
	else if (translate(&((struct id_folder *)stage)->translation, record, &stage->made))
		return -1;
	return stage_send_made(stage);
}

static void release(struct stage *stage)
{
	struct id_folder *folder = (struct id_folder *)stage;

	counters_free(&folder->counters);
	table_clear(&folder->totals, NULL);
}

struct stage *id_folder_new(struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .release = release };

	return stage_new(&ops, sizeof(struct id_folder), next);
}
