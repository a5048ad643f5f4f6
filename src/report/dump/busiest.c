#include "report/dump/busiest.h"

#include <stdio.h>

static void retire(struct busiest *busiest, struct busy_thread *thread)
{
	size_t place = BUSIEST_SHOWN;

	snprintf(thread->comm, sizeof(thread->comm), "%s",
	         threads_get(&busiest->threads, thread->pid, thread->tid)->comm);
	for (; place && busiest->top[place - 1].samples < thread->samples; place--)
		if (place < BUSIEST_SHOWN)
			busiest->top[place] = busiest->top[place - 1];
	if (place < BUSIEST_SHOWN)
		busiest->top[place] = *thread;
	table_remove(&busiest->counts, thread);
	busiest->last = NULL;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct busiest *busiest = (struct busiest *)stage;

	if (record_type(record) == RECORD_EXIT) {
		uint32_t expired = exits_add(&busiest->exits, task_parse(record).tid);
		struct busy_thread *thread =
			expired ? table_find(&busiest->counts, BYTES_OF(expired)) : NULL;

		if (thread && threads_get(&busiest->threads, thread->pid, thread->tid)->exited)
			retire(busiest, thread);
	}
	threads_update(&busiest->threads, record);
	return 0;
}

static int finish(struct stage *stage)
{
	struct busiest *busiest = (struct busiest *)stage;

	TABLE_FOR_EACH(struct busy_thread, thread, &busiest->counts)
		retire(busiest, thread);
	return 0;
}

static void release(struct stage *stage)
{
	struct busiest *busiest = (struct busiest *)stage;

	threads_free(&busiest->threads);
	table_clear(&busiest->counts, NULL);
}

struct busiest *busiest_new(void)
{
	static const struct stage_ops ops = { .record = take_record,
		                              .finish = finish,
		                              .release = release };

	return stage_new(&ops, sizeof(struct busiest), NULL);
}
