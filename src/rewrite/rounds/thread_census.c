#include "rewrite/rounds/thread_census.h"

#include "base/memory.h"
#include "machine/threads.h"
#include "stream/in/survey.h"
#include "stream/order.h"

struct counted_thread {
	struct thread_map_entry entry;
	uint64_t samples;
	uint64_t comm_serial;
};

struct census {
	struct stage stage;
	struct threads threads;
	struct table counted; /* by tid */
	struct counted_thread *recent[RECENT_THREADS];
};

static inline void count(struct census *census, uint32_t pid, uint32_t tid)
{
	const struct thread *thread = threads_get(&census->threads, pid, tid);
	struct counted_thread **recent = &census->recent[tid % RECENT_THREADS];
	struct counted_thread *counted = *recent;

	if (!counted || counted->entry.tid != tid)
		counted = *recent = table_obtain(&census->counted, BYTES_OF(tid), sizeof(*counted));
	if (counted->comm_serial != thread->comm_serial) {
		counted->entry = (struct thread_map_entry){ .tid = tid };
		memcpy(counted->entry.comm, thread->comm, strnlen(thread->comm, COMM_NAME_MAX));
		counted->comm_serial = thread->comm_serial;
	}
	counted->samples++;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples) {
		uint64_t ids = sample_word(&sample_event(stage->in, sample)->plan, sample, PART_TID,
		                           UINT64_MAX);

		count((struct census *)stage, (uint32_t)ids, (uint32_t)(ids >> 32));
	}
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct census *census = (struct census *)stage;

	threads_update(&census->threads, record);
	if (record_type(record) == RECORD_READ)
		count(census, body_pid(record), body_tid(record));
	return 0;
}

static int busiest_first(const void *left, const void *right)
{
	const struct counted_thread *a = left;
	const struct counted_thread *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
	                                : COMPARE(a->entry.tid, b->entry.tid);
}

static int compare_tids(const void *a, const void *b)
{
	return COMPARE(((const struct thread_map_entry *)a)->tid,
	               ((const struct thread_map_entry *)b)->tid);
}

static void make_list(const struct census *census, struct thread_list *list)
{
	struct counted_thread *all = NULL;
	bool others = false;
	size_t count = 0;

	TABLE_FOR_EACH(struct counted_thread, counted, &census->counted) {
		others |= counted->entry.tid == NO_PID;
		if (counted->entry.tid != NO_PID)
			*APPEND(all, count) = *counted;
	}
	sort_array(all, count, sizeof(*all), busiest_first);
	if (count + others > THREAD_MAP_MAX) {
		note("of %zu threads, those with the fewest samples are added up as [others], "
		     "since perf takes only %d",
		     count, THREAD_MAP_MAX);
		count = THREAD_MAP_MAX - 1;
		others = true;
	}
	for (size_t i = 0; i < count; i++)
		*APPEND(list->threads, list->count) = all[i].entry;
	sort_array(list->threads, list->count, sizeof(*list->threads), compare_tids);
	if (others)
		*APPEND(list->threads, list->count) =
			(struct thread_map_entry){ UINT64_MAX, "[others]" };
	free(all);
}

int thread_census(struct recording *recording, struct thread_list *list)
{
	static const struct stage_ops ops = { .samples = take_samples, .record = take_record };
	struct census *census = stage_new(&ops, sizeof(*census), NULL);
	struct stage *chain = order_new(SORT_AROUND_SAMPLES, &census->stage);
	int status = survey_through(recording, chain);

	if (!status)
		make_list(census, list);
	threads_free(&census->threads);
	table_clear(&census->counted, NULL);
	stages_free(chain);
	return status;
}

size_t thread_list_find(const struct thread_list *list, uint32_t tid)
{
	size_t below = count_up_to(list->threads, list->count, sizeof(*list->threads), tid);

	if (below && list->threads[below - 1].tid == tid)
		return below - 1;
	return list->count - (list->count && list->threads[list->count - 1].tid == UINT64_MAX);
}
