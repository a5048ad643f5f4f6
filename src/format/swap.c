#include "format/swap.h"

#include "base/memory.h"
#include "format/feature.h"
#include "format/layout.h"

static void swap_item(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	(void)visitor;
	if (item->kind <= ITEM_LAST_NUMBER)
		reverse_bytes((uint8_t *)bytes.data, bytes.size);
}

#define SWAPPER (&(struct layout_visitor){ .value = swap_item })

void swap_words(uint8_t *words, size_t size)
{
	for (size_t at = 0; at + 8 <= size; at += 8)
		reverse_bytes(words + at, 8);
}

void swap_record_header(uint8_t *record)
{
	reverse_bytes(record, 4);
	reverse_bytes(record + 4, 2);
	reverse_bytes(record + 6, 2);
}

/* A big-endian compiler lays bit fields out from the top, each with its own bits in order. */
static uint64_t move_bit_fields(uint64_t word, const uint8_t *widths)
{
	uint64_t moved = 0;

	for (unsigned at = 0, width; at < 64; at += width) {
		width = *widths ? *widths++ : 1;
		moved |= (word >> (64 - at - width) & (BIT(width) - 1)) << at;
	}
	return moved;
}

void swap_attr(uint8_t *attr, size_t size)
{
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };
	uint8_t *flags = attr + offsetof(struct attr, flags);

	attr_walk(bytes_at(attr, size), SWAPPER);
	if (size >= ATTR_SIZE_FIRST)
		store(flags, 8, move_bit_fields(load64(flags), flag_widths));
}

static void swap_branch_flags(struct bytes entries)
{
	static const uint8_t widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 31, 0 };

	for (size_t at = 16; at < entries.size; at += BRANCH_ENTRY_SIZE)
		store((uint8_t *)entries.data + at, 8,
		      move_bit_fields(load64(entries.data + at), widths));
}

static void swap_first_word(enum sample_part part, uint8_t *at)
{
	bool halves = part == PART_TID || part == PART_CPU;

	reverse_bytes(at, halves || part == PART_RAW ? 4 : 8);
	if (halves)
		reverse_bytes(at + 4, 4);
}

void swap_sample(const struct sample_plan *plan, uint8_t *sample)
{
	uint8_t *end = sample + record_size(sample);
	uint8_t *at = sample + RECORD_HEADER_SIZE;

	for (size_t i = 0; i < plan->count && end - at >= 8; i++) {
		enum sample_part part = plan->parts[i];
		size_t size;

		swap_first_word(part, at);
		size = sample_part_size(plan, part, bytes_at(at, (size_t)(end - at)));
		if (size == PART_OVERRUN)
			return;
		if (part == PART_STACK && size > 8)
			reverse_bytes(at + size - 8, 8);
		else if (part != PART_RAW && part != PART_AUX)
			swap_words(at + 8, size - 8);
		if (part == PART_BRANCHES)
			swap_branch_flags(branch_entries(plan, bytes_at(at, size)));
		at += size;
	}
}

void swap_trailer(const struct sample_plan *plan, uint8_t *trailer)
{
	for (enum sample_part part = 0; part < PART_COUNT; part++)
		if (plan->from_end[part])
			swap_first_word(part, trailer + plan->trailer_size - plan->from_end[part]);
}

void swap_body(uint8_t *record, size_t body_end, uint64_t read_format)
{
	uint8_t *body = record + RECORD_HEADER_SIZE;
	size_t size = body_end - RECORD_HEADER_SIZE;

	record_walk(record, body_end, read_format, SWAPPER);
	if (record_type(record) == RECORD_AUXTRACE_INFO && size >= 8)
		swap_words(body + 8, size - 8);
	if (record_type(record) == RECORD_ATTR && size >= ATTR_SIZE_FIRST) {
		size_t attr_size =
			MIN(MAX(__builtin_bswap32(load32(body + 4)), ATTR_SIZE_FIRST), size);

		swap_attr(body, attr_size);
		swap_words(body + attr_size, size - attr_size);
	}
}

static uint32_t swap_next_u32(struct cursor *cursor)
{
	struct bytes number = cursor_take(cursor, 4);

	if (!number.size)
		return 0;
	reverse_bytes((uint8_t *)number.data, 4);
	return load32(number.data);
}

static void swap_event_desc(struct cursor cursor)
{
	uint32_t count = swap_next_u32(&cursor);
	uint32_t attr_size = swap_next_u32(&cursor);

	for (; count && !cursor.overrun; count--) {
		struct bytes attr = cursor_take(&cursor, attr_size);
		uint64_t id_count = swap_next_u32(&cursor);
		struct bytes ids;

		cursor_take(&cursor, swap_next_u32(&cursor));
		ids = cursor_take(&cursor, 8 * id_count);
		swap_attr((uint8_t *)attr.data, attr.size);
		swap_words((uint8_t *)ids.data, ids.size);
	}
}

static void swap_string_list(struct cursor *cursor)
{
	for (uint32_t count = swap_next_u32(cursor); count && !cursor->overrun; count--)
		cursor_take(cursor, swap_next_u32(cursor));
}

/* Later versions append two numbers per CPU, then a list of dies and one more number per CPU. */
static void swap_cpu_topology(struct cursor cursor, uint32_t cpus)
{
	swap_string_list(&cursor);
	swap_string_list(&cursor);
	for (uint64_t left = 2ull * cpus; left && !cursor.overrun; left--)
		swap_next_u32(&cursor);
	swap_string_list(&cursor);
	while (!cursor.overrun)
		swap_next_u32(&cursor);
}

bool swap_feature(uint64_t id, uint8_t *body, size_t size, uint32_t cpus)
{
	struct cursor cursor = { .rest = bytes_at(body, size) };

	if (id == FEATURE_EVENT_DESC)
		swap_event_desc(cursor);
	else if (id == FEATURE_CPU_TOPOLOGY)
		swap_cpu_topology(cursor, cpus);
	else if (id == FEATURE_MEM_TOPOLOGY || id == FEATURE_AUXTRACE)
		swap_words(body, size);
	else if (feature_has_layout(id))
		feature_walk(id, cursor.rest, SWAPPER);
	else
		return !size || id == FEATURE_TRACING_DATA || id == FEATURE_BUILD_ID;
	return true;
}
