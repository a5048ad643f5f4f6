#include "machine/told.h"

/* A JIT compiler may map code for weeks. To forget is safe: a map is then stated once more. */
enum { ORIGINS_MAX = 1 << 17 };

struct told_thread *told_look_up(struct told *told, uint32_t tid)
{
	return told->recent[tid % RECENT_TOLD] = table_find(&told->threads, BYTES_OF(tid));
}

struct told_thread *told_add_thread(struct told *told, uint32_t tid)
{
	struct told_thread *thread = table_obtain(&told->threads, BYTES_OF(tid), sizeof(*thread));
	struct told_thread **head =
		table_obtain(told->knowers, BYTES_OF(tid), sizeof(struct told_thread *));

	*thread = (struct told_thread){
		.tid = tid, .owner = told, .next_knower = *head, .link = head
	};
	if (*head)
		(*head)->link = &thread->next_knower;
	*head = thread;
	return thread;
}

bool told_has_process(const struct told *told, uint32_t pid)
{
	return table_find(&told->processes, BYTES_OF(pid));
}

static void leave_process(struct told_thread *thread)
{
	struct table *processes = &thread->owner->processes;
	struct told_process *process = thread->process;
	struct told_process **slot;

	if (!process || --process->threads)
		return;
	slot = table_find(processes, BYTES_OF(process->pid));
	if (slot && *slot == process)
		table_remove(processes, slot);
	table_clear(&process->maps.origins, NULL);
	free(process);
}

void told_join(struct told_thread *thread, uint32_t pid, bool fresh)
{
	struct told_process **slot;

	leave_process(thread);
	slot = table_obtain(&thread->owner->processes, BYTES_OF(pid),
	                    sizeof(struct told_process *));
	if (!*slot || fresh) {
		*slot = alloc_zeroed(1, sizeof(**slot));
		(*slot)->pid = pid;
	}
	thread->process = *slot;
	thread->process->threads++;
}

/* What is left of one record only shrinks, so a part that was told never has to be told again. */
bool told_add_map(struct told_maps *told, const struct map *map)
{
	const uint64_t key[] = { map->origin->serial,
		                 mapped_in_kernel(map->file->kind) ? 0 : map->start };

	if (table_find(&told->origins, BYTES_OF(key)))
		return false;
	if (table_count(&told->origins) == ORIGINS_MAX)
		table_remove(&told->origins, table_first(&told->origins));
	table_obtain(&told->origins, BYTES_OF(key), 0);
	return true;
}

static void remove_thread(struct told_thread *thread)
{
	struct told *told = thread->owner;
	struct told_thread **head = table_find(told->knowers, BYTES_OF(thread->tid));

	*thread->link = thread->next_knower;
	if (thread->next_knower)
		thread->next_knower->link = thread->link;
	if (!*head)
		table_remove(told->knowers, head);
	leave_process(thread);
	told->recent[thread->tid % RECENT_TOLD] = NULL;
	table_remove(&told->threads, thread);
}

void told_free(struct told *told)
{
	TABLE_FOR_EACH(struct told_thread, thread, &told->threads)
		remove_thread(thread);
	table_clear(&told->kernel.origins, NULL);
}

struct told_thread *first_knower(const struct table *knowers, uint32_t tid)
{
	struct told_thread **head = table_find(knowers, BYTES_OF(tid));

	return head ? *head : NULL;
}

void knowers_forget(struct table *knowers, uint32_t tid)
{
	for (struct told_thread *thread; (thread = first_knower(knowers, tid));)
		remove_thread(thread);
}
