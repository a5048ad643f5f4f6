#include "machine/ledger.h"

/* No record says that a cgroup or a BPF program's metadata is gone, so the oldest are forgotten. */
enum { CGROUPS_MAX = 65536, STANDING_MAX = 65536 };

bool is_standing_record(const uint8_t *record)
{
	switch (record_type(record)) {
	case RECORD_ID_INDEX:
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_STAT_CONFIG:
	case RECORD_EVENT_UPDATE:
	case RECORD_TIME_CONV:
	case RECORD_FEATURE:
	case RECORD_BPF_METADATA:
		return true;
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_BUILD_ID:
		/* The machine knows nothing of guests. */
		return record_cpumode(record) == CPUMODE_GUEST_KERNEL;
	default:
		return false;
	}
}

/* What a record has in common with the one that it replaces. */
static void add_subject(struct buffer *key, const uint8_t *record)
{
	uint32_t type = record_type(record);
	size_t size = type == RECORD_FEATURE        ? 8
	              : type == RECORD_EVENT_UPDATE ? 16
	                                            : record_size(record) - RECORD_HEADER_SIZE;

	buffer_add_u32(key, type);
	buffer_add(key, bytes_at(record + RECORD_HEADER_SIZE, size));
}

static void release_standing(void *standing)
{
	buffer_free(&((struct standing_record *)standing)->record);
}

static void release_buffer(void *buffer)
{
	buffer_free(buffer);
}

static void release_thread(void *thread)
{
	buffer_free(&((struct thread_records *)thread)->fork);
	buffer_free(&((struct thread_records *)thread)->namespaces);
}

static void discard(struct table *table, void *value, void (*release)(void *))
{
	if (!value)
		return;
	release(value);
	table_remove(table, value);
}

static struct standing_record *oldest_metadata(const struct ledger *ledger)
{
	TABLE_FOR_EACH(struct standing_record, standing, &ledger->standing)
		if (record_type(standing->record.data) == RECORD_BPF_METADATA)
			return standing;
	return table_first(&ledger->standing);
}

static void keep_standing(struct ledger *ledger, const uint8_t *record)
{
	struct table *table = &ledger->standing;
	struct standing_record *standing;
	struct buffer key = { 0 };

	add_subject(&key, record);
	discard(table, table_find(table, buffer_bytes(&key)), release_standing);
	if (table_count(table) == STANDING_MAX)
		discard(table, oldest_metadata(ledger), release_standing);
	standing = table_obtain(table, buffer_bytes(&key), sizeof(*standing));
	standing->number = ++ledger->standing_count;
	buffer_set(&standing->record, record_bytes(record));
	buffer_free(&key);
}

static void keep_cgroup(struct ledger *ledger, const uint8_t *record)
{
	struct table *table = &ledger->cgroups;

	if (table_count(table) == CGROUPS_MAX)
		discard(table, table_first(table), release_buffer);
	buffer_set(table_obtain(table, bytes_at(record + RECORD_HEADER_SIZE, 8),
	                        sizeof(struct buffer)),
	           record_bytes(record));
}

static struct thread_records *records_of(struct ledger *ledger, uint32_t tid)
{
	return table_obtain(&ledger->threads, BYTES_OF(tid), sizeof(struct thread_records));
}

static void forget_thread(struct ledger *ledger, uint32_t tid)
{
	discard(&ledger->threads, table_find(&ledger->threads, BYTES_OF(tid)), release_thread);
}

/* As in the machine, a thread goes some exits after its own, unless its tid is in use again. */
static uint32_t take_exit(struct ledger *ledger, const struct machine *machine, uint32_t tid)
{
	const struct thread *thread;

	tid = exits_add(&ledger->exits, tid);
	thread = table_find(&machine->threads.by_tid, BYTES_OF(tid));
	if (!tid || (thread && !thread->exited))
		return 0;
	forget_thread(ledger, tid);
	return tid;
}

uint32_t ledger_update(struct ledger *ledger, const struct machine *machine, const uint8_t *record)
{
	uint64_t time = record_time(machine->files.preamble, record);
	uint32_t type = record_type(record);

	ledger->updates++;
	if (is_real_time(time))
		ledger->latest_time = MAX(ledger->latest_time, time);
	if (is_clock_data(record)) {
		buffer_set(&ledger->clock_data[ledger->clock_data_count++ % CLOCK_DATA_KEPT],
		           record_bytes(record));
	} else if (is_standing_record(record)) {
		keep_standing(ledger, record);
	} else if (maps_kernel_image(record)) {
		buffer_set(&ledger->kernel_image, record_bytes(record));
	} else if (type == RECORD_CGROUP) {
		keep_cgroup(ledger, record);
	} else if (type == RECORD_NAMESPACES) {
		struct thread_records *thread = records_of(ledger, body_tid(record));

		buffer_set(&thread->namespaces, record_bytes(record));
		thread->namespaces_number = ledger->updates;
	} else if (type == RECORD_FORK) {
		forget_thread(ledger, task_parse(record).tid);
		buffer_set(&records_of(ledger, task_parse(record).tid)->fork, record_bytes(record));
	} else if (type == RECORD_EXIT) {
		return take_exit(ledger, machine, task_parse(record).tid);
	}
	return 0;
}

const struct thread_records *ledger_thread(const struct ledger *ledger, uint32_t tid)
{
	return table_find(&ledger->threads, BYTES_OF(tid));
}

const uint8_t *ledger_cgroup(const struct ledger *ledger, uint64_t id)
{
	const struct buffer *record = table_find(&ledger->cgroups, BYTES_OF(id));

	return record ? record->data : NULL;
}

void ledger_free(struct ledger *ledger)
{
	table_clear(&ledger->standing, release_standing);
	table_clear(&ledger->threads, release_thread);
	table_clear(&ledger->cgroups, release_buffer);
	buffer_free(&ledger->kernel_image);
	for (size_t i = 0; i < CLOCK_DATA_KEPT; i++)
		buffer_free(&ledger->clock_data[i]);
}
