#include "format/sample.h"

#include "base/memory.h"
#include "format/reading.h"

static const struct {
	uint64_t bits;
	bool variable;
} shapes[PART_COUNT] = {
	[PART_IDENTIFIER] = { SAMPLE_IDENTIFIER, false },
	[PART_IP] = { SAMPLE_IP, false },
	[PART_TID] = { SAMPLE_TID, false },
	[PART_TIME] = { SAMPLE_TIME, false },
	[PART_ADDR] = { SAMPLE_ADDR, false },
	[PART_ID] = { SAMPLE_ID, false },
	[PART_STREAM_ID] = { SAMPLE_STREAM_ID, false },
	[PART_CPU] = { SAMPLE_CPU, false },
	[PART_PERIOD] = { SAMPLE_PERIOD, false },
	[PART_READ] = { SAMPLE_READ, true },
	[PART_CALLCHAIN] = { SAMPLE_CALLCHAIN, true },
	[PART_RAW] = { SAMPLE_RAW, true },
	[PART_BRANCHES] = { SAMPLE_BRANCH_STACK, true },
	[PART_REGS_USER] = { SAMPLE_REGS_USER, true },
	[PART_STACK] = { SAMPLE_STACK_USER, true },
	[PART_WEIGHT] = { SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, false },
	[PART_DATA_SRC] = { SAMPLE_DATA_SRC, false },
	[PART_TRANSACTION] = { SAMPLE_TRANSACTION, false },
	[PART_REGS_INTR] = { SAMPLE_REGS_INTR, true },
	[PART_PHYS_ADDR] = { SAMPLE_PHYS_ADDR, false },
	[PART_CGROUP] = { SAMPLE_CGROUP, false },
	[PART_DATA_PAGE_SIZE] = { SAMPLE_DATA_PAGE_SIZE, false },
	[PART_CODE_PAGE_SIZE] = { SAMPLE_CODE_PAGE_SIZE, false },
	[PART_AUX] = { SAMPLE_AUX, true },
};

static const uint8_t trailer_order[] = {
	PART_TID, PART_TIME, PART_ID, PART_STREAM_ID, PART_CPU, PART_IDENTIFIER,
};

void sample_plan_init(struct sample_plan *plan, const struct attr *attr)
{
	*plan = (struct sample_plan){
		.fixed_size = RECORD_HEADER_SIZE,
		.user_registers = (uint8_t)__builtin_popcountll(attr->sample_regs_user),
		.interrupt_registers = (uint8_t)__builtin_popcountll(attr->sample_regs_intr),
		.open_ended = attr->sample_type & ~SAMPLE_KNOWN,
		.read_format = attr->read_format,
		.branch_sample_type = attr->branch_sample_type,
	};
	for (enum sample_part part = 0; part < PART_COUNT; part++) {
		if (!(attr->sample_type & shapes[part].bits))
			continue;
		if (!shapes[part].variable && plan->fixed_count == plan->count) {
			plan->offset[part] = plan->fixed_size;
			plan->fixed_size += 8;
			plan->fixed_count++;
		}
		plan->present |= 1u << part;
		plan->parts[plan->count++] = (uint8_t)part;
	}
	for (size_t i = COUNT_OF(trailer_order); i-- && attr->flags & ATTR_SAMPLE_ID_ALL;) {
		if (plan_has(plan, trailer_order[i])) {
			plan->trailer_size += 8;
			plan->from_end[trailer_order[i]] = plan->trailer_size;
		}
	}
}

static size_t branches_head_size(const struct sample_plan *plan)
{
	return plan->branch_sample_type & BRANCH_HW_INDEX ? 16 : 8;
}

static bool is_opaque(enum sample_part part, const uint8_t *start)
{
	return (part == PART_REGS_USER || part == PART_REGS_INTR) && load64(start) > REGS_ABI_64;
}

size_t rarer_part_size(const struct sample_plan *plan, enum sample_part part, struct bytes rest)
{
	uint64_t first = capped_count(load64(rest.data));
	size_t size = 8;

	if (is_opaque(part, rest.data))
		return rest.size;
	switch (part) {
	case PART_READ:
		size = readings_size(plan->read_format, first);
		break;
	case PART_BRANCHES:
		size = branches_head_size(plan) + first * BRANCH_ENTRY_SIZE +
		       (plan->branch_sample_type & BRANCH_COUNTERS ? first * 8 : 0);
		break;
	case PART_REGS_USER:
		size += first ? 8u * plan->user_registers : 0;
		break;
	case PART_REGS_INTR:
		size += first ? 8u * plan->interrupt_registers : 0;
		break;
	case PART_STACK:
		size += first ? first + 8 : 0;
		break;
	case PART_AUX:
		size += first;
		break;
	default:
		break;
	}
	return size;
}

size_t sample_used_size(const struct sample_plan *plan, const uint8_t *sample)
{
	size_t size = record_size(sample);
	size_t used = plan->fixed_size;

	if (size < used)
		return PART_OVERRUN;
	for (size_t i = plan->fixed_count; i < plan->count; i++) {
		enum sample_part part = plan->parts[i];
		size_t taken = sample_part_size(plan, part, bytes_at(sample + used, size - used));

		if (taken == PART_OVERRUN)
			return PART_OVERRUN;
		if (is_opaque(part, sample + used))
			return size;
		used += taken;
		if (part == PART_STACK && taken > 8 && load64(sample + used - 8) > taken - 16)
			return PART_OVERRUN;
	}
	return used;
}

struct bytes sample_part(const struct sample_plan *plan, const uint8_t *sample,
                         enum sample_part part)
{
	struct bytes rest = bytes_from(record_bytes(sample), plan->fixed_size);

	if (plan->offset[part])
		return bytes_at(sample + plan->offset[part], 8);
	for (size_t i = plan->fixed_count; plan_has(plan, part) && rest.size; i++) {
		size_t size = sample_part_size(plan, plan->parts[i], rest);

		if (plan->parts[i] == part)
			return bytes_at(rest.data, size);
		rest = bytes_from(rest, size);
	}
	return bytes_at(NULL, 0);
}

struct bytes branch_entries(const struct sample_plan *plan, struct bytes part)
{
	return bytes_at(bytes_from(part, branches_head_size(plan)).data,
	                part.size ? load64(part.data) * BRANCH_ENTRY_SIZE : 0);
}

void sample_split(const struct sample_plan *plan, const uint8_t *sample, struct sample_parts *parts)
{
	struct bytes rest = bytes_from(record_bytes(sample), RECORD_HEADER_SIZE);

	parts->misc = record_misc(sample);
	parts->present = plan->present;
	parts->opaque = 0;
	for (size_t i = 0; i < plan->count && !parts->opaque; i++) {
		enum sample_part part = plan->parts[i];
		size_t size = i < plan->fixed_count ? 8 : sample_part_size(plan, part, rest);

		parts->part[part] = bytes_at(rest.data, size);
		if (is_opaque(part, rest.data))
			parts->opaque = plan->present >> part << part;
		rest = bytes_from(rest, size);
	}
	/* Of the opaque parts only the first, which holds the others, has bytes. */
	parts->present &= ~(parts->opaque & (parts->opaque - 1));
	parts->rest = bytes_at(rest.data, plan->open_ended ? rest.size : 0);
}

static void add_missing(const struct sample_plan *plan, enum sample_part part, struct buffer *out)
{
	if (part == PART_TID)
		buffer_add_u64(out, UINT64_MAX);
	else if (part == PART_CPU)
		buffer_add_u64(out, NO_CPU);
	else if (part == PART_RAW)
		buffer_add_u64(out, 4);
	else if (part == PART_READ)
		buffer_add_zeros(out, readings_size(plan->read_format, 0));
	else
		buffer_add_zeros(out, part == PART_BRANCHES ? branches_head_size(plan) : 8);
}

/* Takes `excess` bytes out of the stack copy, or else the call chain, that is at `at`. */
static bool shorten(struct buffer *out, size_t at, enum sample_part part, size_t excess)
{
	uint8_t *start = out->data + at;
	size_t unit = part == PART_STACK ? 1 : 8;
	size_t held = at ? load64(start) * unit : 0;
	uint8_t *end = start + 8 + held;

	if (held <= excess)
		return false;
	if (part == PART_STACK)
		store(end, 8, MIN(load64(end), held - excess));
	store(start, 8, (held - excess) / unit);
	memmove(end - excess, end, (size_t)(out->data + out->size - end));
	out->size -= excess;
	return true;
}

/* They can only be written as they came: all of them, inside the first. */
static bool keeps_opaque_parts(const struct sample_plan *plan, const struct sample_parts *parts)
{
	enum sample_part first = (enum sample_part)__builtin_ctz(parts->opaque);

	return plan->present >> first == parts->opaque >> first &&
	       is_opaque(first, parts->part[first].data);
}

int sample_join(const struct sample_plan *plan, const struct sample_parts *parts,
                struct buffer *out)
{
	size_t start = record_begin(out, RECORD_SAMPLE, parts->misc);
	size_t stack_at = 0;
	size_t chain_at = 0;
	size_t size;

	if (parts->opaque && !keeps_opaque_parts(plan, parts))
		return fail(
			"cannot rewrite a sample whose registers have a layout from a later perf");
	for (size_t i = 0; i < plan->count; i++) {
		enum sample_part part = plan->parts[i];

		stack_at = part == PART_STACK && !parts->opaque ? out->size : stack_at;
		chain_at = part == PART_CALLCHAIN ? out->size : chain_at;
		if (!sample_parts_have(parts, part)) {
			if (!(parts->opaque >> part & 1))
				add_missing(plan, part, out);
		} else if (parts->part[part].size == 8) {
			buffer_add_u64(out, load64(parts->part[part].data));
		} else {
			buffer_add(out, parts->part[part]);
		}
	}
	if (plan->open_ended)
		buffer_add(out, parts->rest);
	size = align_up(out->size - start, 8);
	if (size > RECORD_ALIGNED_MAX &&
	    !shorten(out, stack_at, PART_STACK, size - RECORD_ALIGNED_MAX) &&
	    !shorten(out, chain_at, PART_CALLCHAIN, size - RECORD_ALIGNED_MAX))
		return fail("a rewritten sample of %zu bytes does not fit in a record", size);
	record_end(out, start);
	return 0;
}

void trailer_split(const struct sample_plan *plan, struct bytes trailer, struct sample_parts *parts)
{
	parts->present = 0;
	for (size_t i = 0; i < COUNT_OF(trailer_order); i++) {
		size_t from_end = plan->from_end[trailer_order[i]];

		if (from_end)
			sample_parts_set(parts, trailer_order[i],
			                 bytes_at(trailer.data + trailer.size - from_end, 8));
	}
}

void trailer_join(const struct sample_plan *plan, const struct sample_parts *parts,
                  struct buffer *out)
{
	for (size_t i = 0; i < COUNT_OF(trailer_order); i++) {
		enum sample_part part = trailer_order[i];

		if (!plan->from_end[part])
			continue;
		if (sample_parts_have(parts, part))
			buffer_add(out, parts->part[part]);
		else
			add_missing(plan, part, out);
	}
}
