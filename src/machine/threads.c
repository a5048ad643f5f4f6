#include "machine/threads.h"

#include "base/memory.h"
#include "stream/locate.h"

static struct process **process_slot(struct threads *threads, uint32_t pid)
{
	return table_obtain(&threads->processes, BYTES_OF(pid), sizeof(struct process *));
}

static void join_process(struct threads *threads, struct thread *thread, uint32_t pid, bool fresh)
{
	struct process **slot = process_slot(threads, pid);

	if (!*slot || fresh) {
		*slot = alloc_zeroed(1, sizeof(**slot));
		(*slot)->pid = pid;
	}
	thread->process = *slot;
	thread->process->threads++;
}

static void free_memory(struct process *process)
{
	maps_free(&process->maps);
	mapped_file_drop(process->program.file);
	mapped_file_drop(process->anonymous_code);
}

static void leave_process(struct threads *threads, struct thread *thread)
{
	struct process *process = thread->process;
	struct process **slot;

	if (--process->threads)
		return;
	slot = table_find(&threads->processes, BYTES_OF(process->pid));
	if (slot && *slot == process)
		table_remove(&threads->processes, slot);
	free_memory(process);
	free(process);
}

static void set_comm(struct threads *threads, struct thread *thread, char *comm, bool named)
{
	replace_string(&thread->comm, comm);
	thread->comm_serial = ++threads->namings;
	thread->named = named;
}

static struct thread *add_thread(struct threads *threads, uint32_t pid, uint32_t tid,
                                 bool new_process)
{
	struct thread *thread = table_obtain(&threads->by_tid, BYTES_OF(tid), sizeof(*thread));

	thread->tid = tid;
	set_comm(threads, thread, tid ? format_string(":%d", (int)tid) : copy_string("swapper"),
	         !tid);
	join_process(threads, thread, pid, new_process);
	return thread;
}

static void remove_thread(struct threads *threads, struct thread *thread)
{
	threads->recent[thread->tid % RECENT_THREADS] = NULL;
	leave_process(threads, thread);
	free(thread->comm);
	table_remove(&threads->by_tid, thread);
}

struct thread *threads_look_up(struct threads *threads, uint32_t pid, uint32_t tid)
{
	struct thread *thread = table_find(&threads->by_tid, BYTES_OF(tid));

	if (!thread) {
		thread = add_thread(threads, pid, tid, false);
	} else if (thread->process->pid == NO_PID && pid != NO_PID) {
		leave_process(threads, thread);
		join_process(threads, thread, pid, false);
	}
	return threads->recent[tid % RECENT_THREADS] = thread;
}

static struct process share_memory(const struct process *process)
{
	struct process copy = *process;

	copy.maps = maps_share(&process->maps);
	mapped_file_hold(copy.program.file);
	mapped_file_hold(copy.anonymous_code);
	return copy;
}

/* A child goes on generating code in the memory that it inherits, and lists it under its own pid.
 */
static void give_own_lists(struct process *child, const uint8_t *fork)
{
	struct mapped_file *parents = child->anonymous_code;
	uint64_t time;

	if (!parents)
		return;
	time = record_time(parents->owner->preamble, fork);
	child->anonymous_code = mapped_files_obtain_anonymous_code(parents->owner, child->pid,
	                                                           is_real_time(time) ? time : 0);
	child->era = UINT64_MAX; /* its maps need a version of their own */
	mapped_file_drop(parents);
}

static void fork_thread(struct threads *threads, const uint8_t *record)
{
	struct task task = task_parse(record);
	bool synthetic = record_misc(record) & MISC_FORK_SYNTHETIC;
	struct thread *parent = threads_get(threads, task.parent_pid, task.parent_tid);
	struct thread *child;
	struct process inherited;
	char *comm;

	/* A thread of another process had this tid, and its EXIT was lost. */
	if (parent->process->pid != task.parent_pid) {
		remove_thread(threads, parent);
		parent = threads_get(threads, task.parent_pid, task.parent_tid);
	}
	comm = parent->named ? copy_string(parent->comm) : NULL;
	inherited = share_memory(parent->process);
	child = table_find(&threads->by_tid, BYTES_OF(task.tid));
	if (child)
		remove_thread(threads, child);
	child = add_thread(threads, task.pid, task.tid, task.pid == task.tid);
	if (comm)
		set_comm(threads, child, comm, true);
	if (task.pid != task.parent_pid && !synthetic && !child->process->maps.root) {
		inherited.pid = child->process->pid;
		inherited.threads = child->process->threads;
		free_memory(child->process);
		*child->process = inherited;
		give_own_lists(child->process, record);
	} else {
		free_memory(&inherited);
	}
}

static void exit_thread(struct threads *threads, uint32_t tid)
{
	struct thread *thread = table_find(&threads->by_tid, BYTES_OF(tid));

	if (!thread || thread->exited)
		return;
	thread->exited = true;
	tid = exits_add(&threads->exits, tid);
	thread = table_find(&threads->by_tid, BYTES_OF(tid));
	if (thread && thread->exited)
		remove_thread(threads, thread);
}

void threads_update(struct threads *threads, const uint8_t *record)
{
	struct thread *thread;

	switch (record_type(record)) {
	case RECORD_COMM:
		thread = threads_get(threads, body_pid(record), body_tid(record));
		set_comm(threads, thread, copy_string(comm_name(record)), true);
		/* When another thread calls exec, the leader exits and the caller takes its tid. */
		thread->exited = false;
		if (record_misc(record) & MISC_COMM_EXEC) {
			mapped_file_drop(thread->process->program.file);
			thread->process->program = (struct map){ 0 };
		}
		break;
	case RECORD_FORK:
		fork_thread(threads, record);
		break;
	case RECORD_EXIT:
		exit_thread(threads, task_parse(record).tid);
		break;
	default:
		break;
	}
}

void threads_free(struct threads *threads)
{
	TABLE_FOR_EACH(struct thread, thread, &threads->by_tid)
		remove_thread(threads, thread);
}
