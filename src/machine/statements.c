#include "machine/statements.h"

static const struct sample_plan *plan_of(const struct occasion *occasion)
{
	const struct event *event = record_event(occasion->preamble, occasion->record);

	return &(event ? event : occasion->preamble->events)->plan;
}

static void finish_record(const struct occasion *occasion, size_t start)
{
	static const enum sample_part copied[] = { PART_ID, PART_STREAM_ID, PART_CPU,
		                                   PART_IDENTIFIER };
	struct sample_parts parts = { 0 };

	/* Only a forged record is so long that another event's trailer does not fit. */
	if (occasion->out->size - start + plan_of(occasion)->trailer_size > RECORD_ALIGNED_MAX) {
		occasion->out->size = start;
		return;
	}
	for (size_t i = 0; i < COUNT_OF(copied); i++)
		sample_parts_set_word(
			&parts, copied[i],
			record_word(occasion->preamble, occasion->record, copied[i], 0));
	sample_parts_set_word(&parts, PART_TID, occasion->pid | (uint64_t)occasion->tid << 32);
	sample_parts_set_word(&parts, PART_TIME, occasion->time);
	record_pad(occasion->out, start);
	trailer_join(plan_of(occasion), &parts, occasion->out);
	record_end(occasion->out, start);
}

static size_t copy_body(const struct occasion *occasion, const uint8_t *record)
{
	size_t start = occasion->out->size;

	buffer_add(occasion->out,
	           bytes_at(record, record_locate(occasion->preamble, record).body_end));
	return start;
}

void state_birth(const struct occasion *occasion, struct task task)
{
	size_t start = record_begin(occasion->out, RECORD_FORK, MISC_FORK_SYNTHETIC);

	buffer_add(occasion->out, BYTES_OF(task));
	buffer_add_u64(occasion->out, occasion->time);
	finish_record(occasion, start);
}

void state_name(const struct occasion *occasion, const struct thread *thread)
{
	size_t start = record_begin(occasion->out, RECORD_COMM, 0);

	buffer_add_u32(occasion->out, thread->process->pid);
	buffer_add_u32(occasion->out, thread->tid);
	record_add_string(occasion->out, start, thread->comm);
	finish_record(occasion, start);
}

void state_again(const struct occasion *occasion, const uint8_t *record)
{
	struct occasion timed = *occasion;

	/* As in perf's own, the kernel's maps have no time: a merge keeps one for all its inputs.
	 */
	if (is_mapping(record))
		timed.time = 0;
	finish_record(&timed, copy_body(occasion, record));
}

void state_map(const struct occasion *occasion, const struct map *map)
{
	const uint8_t *origin = map->origin->record;
	struct buffer *out = occasion->out;
	struct mapping mapping;
	size_t start;

	if (mapped_in_kernel(map->file->kind)) {
		state_again(occasion, origin);
		return;
	}
	mapping = mapping_parse(origin);
	start = copy_body(occasion, origin);
	/* perf names anonymous code after the process that mapped it, also in that one's children.
	 */
	if (mapping.anonymous && map->file->kind == MAPPED_GENERATED &&
	    mapping.pid != occasion->pid) {
		out->size = start + mapping.path_at;
		record_add_string(out, start, map->file->path);
	}
	store(out->data + start + RECORD_HEADER_SIZE, 8,
	      occasion->pid | (uint64_t)occasion->tid << 32);
	store(out->data + start + MMAP_START_AT, 8, map->start);
	store(out->data + start + MMAP_START_AT + 8, 8, map->end - map->start);
	store(out->data + start + MMAP_OFFSET_AT, 8, mapping.offset + (map->start - mapping.start));
	finish_record(occasion, start);
}
