#include "format/hiperf.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "format/feature.h"

/* A frame's word is the low bits of its address, its caller's index, and a bit for the kernel. */
enum { ADDRESS_BITS = 40, INDEX_BITS = 23, ARGUMENTS_MAX = 4096 };

struct hiperf_frame {
	uint64_t key; /* the pid, and below it the index */
	uint64_t word;
};

bool hiperf_command_line(struct bytes body, struct buffer *list)
{
	size_t count_at = list->size;
	uint32_t count = 0;
	char *text;
	char *rest;

	/* A list's first string starts with its size, which has zeros in it. */
	if (body.size < 5 || load32(body.data) != body.size - 4 ||
	    bytes_before_nul(bytes_from(body, 4)).size != body.size - 5)
		return false;
	rest = text = copy_string((const char *)body.data + 4);
	buffer_add_u32(list, 0);
	while (rest)
		feature_add_string(list, strsep(&rest, ++count < ARGUMENTS_MAX ? " " : ""));
	store(list->data + count_at, 4, count);
	free(text);
	return true;
}

static int compare_frames(const void *a, const void *b)
{
	return COMPARE(((const struct hiperf_frame *)a)->key,
	               ((const struct hiperf_frame *)b)->key);
}

bool hiperf_stacks_parse(struct hiperf_stacks *stacks, struct bytes body)
{
	struct cursor cursor = { .rest = body };

	for (uint32_t processes = cursor_u32(&cursor); processes && !cursor.overrun; processes--) {
		uint64_t pid = cursor_u32(&cursor);

		cursor_u32(&cursor); /* the size of hiperf's hash table */
		for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--) {
			struct hiperf_frame frame = { .key = pid << 32 | cursor_u32(&cursor) };

			frame.word = cursor_u64(&cursor);
			if (!cursor.overrun)
				*APPEND(stacks->frames, stacks->count) = frame;
		}
	}
	sort_array(stacks->frames, stacks->count, sizeof(*stacks->frames), compare_frames);
	return !cursor.overrun;
}

void hiperf_stacks_free(struct hiperf_stacks *stacks)
{
	free(stacks->frames);
}

/* Where `part` starts, or would if the plan had it. 0 if what comes before it does not fit. */
static size_t part_start(const struct sample_plan *plan, struct bytes sample, enum sample_part part)
{
	size_t at = RECORD_HEADER_SIZE;

	for (size_t i = 0; i < plan->count && plan->parts[i] < part; i++) {
		size_t size = sample_part_size(plan, plan->parts[i], bytes_from(sample, at));

		if (size == PART_OVERRUN)
			return 0;
		at += size;
	}
	return at;
}

/* Puts `new` in the place of `old_size` bytes at `at`. */
static void replace_bytes(struct buffer *record, size_t at, size_t old_size, struct bytes new)
{
	size_t after = record->size - at - old_size;

	buffer_room(record, new.size);
	memmove(record->data + at + new.size, record->data + at + old_size, after);
	if (new.size)
		memcpy(record->data + at, new.data, new.size);
	record->size = at + new.size + after;
	store(record->data + 6, 2, record->size);
}

void hiperf_drop_server_pids(const struct sample_plan *plan, struct buffer *record)
{
	size_t at = part_start(plan, buffer_bytes(record), PART_STACK);
	struct cursor cursor = { .rest = bytes_from(buffer_bytes(record), at) };
	uint64_t count = cursor_u64(&cursor);

	if (at && !cursor.overrun && count <= cursor.rest.size / 8)
		replace_bytes(record, at, 8 + 8 * count, bytes_at(NULL, 0));
}

static const struct hiperf_frame *find_frame(const struct hiperf_stacks *stacks, uint64_t pid,
                                             uint64_t index_bits)
{
	uint64_t index = index_bits % BIT(INDEX_BITS);
	uint64_t key = pid << 32 | index;
	size_t below = count_up_to(stacks->frames, stacks->count, sizeof(*stacks->frames), key);

	return index && below && stacks->frames[below - 1].key == key ? &stacks->frames[below - 1]
	                                                              : NULL;
}

void hiperf_restore_stack(const struct hiperf_stacks *stacks, const struct sample_plan *plan,
                          struct buffer *record)
{
	size_t chain_at = part_start(plan, buffer_bytes(record), PART_CALLCHAIN);
	struct buffer chain = { 0 };
	const struct hiperf_frame *frame;
	uint64_t reference;
	uint64_t left;
	uint32_t pid;

	if (!plan_has(plan, PART_CALLCHAIN) || record->size > RECORD_ALIGNED_MAX ||
	    sample_used_size(plan, record->data) != record->size - 8 ||
	    load64(record->data + chain_at))
		return;
	record->size -= 8;
	reference = load64(record->data + record->size);
	pid = (uint32_t)sample_word(plan, record->data, PART_TID, 0);
	left = MIN(reference >> INDEX_BITS, (RECORD_ALIGNED_MAX - record->size) / 8);
	chain_begin(&chain);
	for (frame = find_frame(stacks, pid, reference); frame && left; left--) {
		uint64_t high_bits = frame->word >> 63 ? -BIT(ADDRESS_BITS) : 0;

		buffer_add_u64(&chain, high_bits | frame->word % BIT(ADDRESS_BITS));
		frame = find_frame(stacks, pid, frame->word >> ADDRESS_BITS);
	}
	replace_bytes(record, chain_at, 8, chain_end(&chain));
	buffer_free(&chain);
}

void hiperf_add_trailer(const struct sample_plan *plan, struct buffer *record)
{
	uint32_t type = record_type(record->data);
	size_t text_at = type == RECORD_COMM    ? COMM_NAME_AT
	                 : type == RECORD_MMAP  ? MMAP_PATH_AT
	                 : type == RECORD_MMAP2 ? MMAP2_PATH_AT
	                                        : 0;
	struct bytes text = bytes_before_nul(bytes_from(buffer_bytes(record), text_at));

	if (!text_at || text_at + text.size + 1 != record->size ||
	    record->size + plan->trailer_size > RECORD_ALIGNED_MAX)
		return;
	record_pad(record, 0);
	buffer_add_zeros(record, plan->trailer_size);
	record_end(record, 0);
}
