/* The sample plan: where each part of an event's samples is, worked out once from its attr. */
#pragma once

#include "format/attr.h"
#include "format/callchain.h"

/* In wire order. */
enum sample_part {
	PART_IDENTIFIER,
	PART_IP,
	PART_TID, /* u32 pid, u32 tid */
	PART_TIME,
	PART_ADDR,
	PART_ID,
	PART_STREAM_ID,
	PART_CPU, /* u32 cpu, u32 reserved */
	PART_PERIOD,
	PART_READ,
	PART_CALLCHAIN,
	PART_RAW,
	PART_BRANCHES,
	PART_REGS_USER,
	PART_STACK,
	PART_WEIGHT,
	PART_DATA_SRC,
	PART_TRANSACTION,
	PART_REGS_INTR,
	PART_PHYS_ADDR,
	PART_CGROUP,
	PART_DATA_PAGE_SIZE,
	PART_CODE_PAGE_SIZE,
	PART_AUX,
	PART_COUNT
};

enum { REGS_ABI_NONE, REGS_ABI_32, REGS_ABI_64 };
enum { BRANCH_ENTRY_SIZE = 24 };

struct sample_plan {
	uint32_t present;          /* a bit per part */
	uint8_t parts[PART_COUNT]; /* those present, in order */
	uint8_t count;
	uint8_t fixed_count;        /* the leading parts that are one word each */
	uint8_t fixed_size;         /* of the header and those parts */
	uint8_t offset[PART_COUNT]; /* of those parts, else 0 */

	uint8_t trailer_size;         /* on the event's other kernel records */
	uint8_t from_end[PART_COUNT]; /* of the parts in that trailer, else 0 */

	uint8_t user_registers;
	uint8_t interrupt_registers;
	bool open_ended; /* the attr has sample bits that we do not know */
	uint64_t read_format;
	uint64_t branch_sample_type;
};

void sample_plan_init(struct sample_plan *plan, const struct attr *attr);

static inline bool plan_has(const struct sample_plan *plan, enum sample_part part)
{
	return plan->present >> part & 1;
}

/* Where a sample's id is, or 0. */
static inline uint8_t plan_id_offset(const struct sample_plan *plan)
{
	return plan->offset[PART_IDENTIFIER] ? plan->offset[PART_IDENTIFIER]
	                                     : plan->offset[PART_ID];
}

/* How far from a trailer's end its id is, or 0. */
static inline uint8_t plan_id_from_end(const struct sample_plan *plan)
{
	return plan->from_end[PART_IDENTIFIER] ? plan->from_end[PART_IDENTIFIER]
	                                       : plan->from_end[PART_ID];
}

/* A part up to PART_PERIOD, in one load. */
static inline uint64_t sample_word(const struct sample_plan *plan, const uint8_t *sample,
                                   enum sample_part part, uint64_t if_absent)
{
	return plan->offset[part] ? load64(sample + plan->offset[part]) : if_absent;
}

#define PART_OVERRUN SIZE_MAX

/* No count above a record's size can fit, and below it nothing overflows. */
static inline uint64_t capped_count(uint64_t count)
{
	return count < RECORD_SIZE_MAX ? count : RECORD_SIZE_MAX;
}

/* For sample_part_size() alone, which has the two commonest parts inline. */
size_t rarer_part_size(const struct sample_plan *plan, enum sample_part part, struct bytes rest);

/* The size of the part that starts `rest`, or PART_OVERRUN. */
static inline size_t sample_part_size(const struct sample_plan *plan, enum sample_part part,
                                      struct bytes rest)
{
	size_t size;

	if (rest.size < 8)
		return PART_OVERRUN;
	if (part == PART_CALLCHAIN)
		size = 8 + 8 * capped_count(load64(rest.data));
	else if (part == PART_RAW)
		size = 4 + capped_count(load32(rest.data));
	else
		size = rarer_part_size(plan, part, rest);
	return size <= rest.size ? size : PART_OVERRUN;
}

/* How much of the sample its parts take, or PART_OVERRUN. */
size_t sample_used_size(const struct sample_plan *plan, const uint8_t *sample);

/* Whether the parts fit in the record. All that follows takes this for granted. */
static inline bool sample_is_whole(const struct sample_plan *plan, const uint8_t *sample)
{
	size_t size = record_size(sample);

	if (plan->fixed_count == plan->count)
		return size >= plan->fixed_size;
	if (plan->parts[plan->fixed_count] == PART_CALLCHAIN &&
	    plan->fixed_count + 1 == plan->count)
		return size >= plan->fixed_size + 8u &&
		       load64(sample + plan->fixed_size) < (size - plan->fixed_size) / 8;
	return sample_used_size(plan, sample) != PART_OVERRUN;
}

/* Any part, with its count or size word; empty if the sample lacks it. */
struct bytes sample_part(const struct sample_plan *plan, const uint8_t *sample,
                         enum sample_part part);

/* The contents of parts that may be empty. */
static inline struct bytes raw_contents(struct bytes part)
{
	return bytes_from(part, 4);
}

static inline struct bytes stack_contents(struct bytes part)
{
	return bytes_at(bytes_from(part, 8).data,
	                part.size > 8 ? load64(part.data + part.size - 8) : 0);
}

struct bytes branch_entries(const struct sample_plan *plan, struct bytes part);

/* A sample, or a trailer, taken apart to be edited and put together by another plan. */
struct sample_parts {
	uint16_t misc;
	uint32_t present;
	struct bytes part[PART_COUNT];
	uint64_t word[PART_COUNT]; /* storage for sample_parts_set_word() */
	struct bytes rest;         /* parts that we do not know */
	uint32_t opaque;           /* parts hidden inside registers of a layout we do not know */
};

void sample_split(const struct sample_plan *plan, const uint8_t *sample,
                  struct sample_parts *parts);

static inline bool sample_parts_have(const struct sample_parts *parts, enum sample_part part)
{
	return parts->present >> part & 1;
}

static inline struct bytes sample_parts_get(const struct sample_parts *parts, enum sample_part part)
{
	return sample_parts_have(parts, part) ? parts->part[part] : bytes_at(NULL, 0);
}

static inline uint64_t sample_parts_word(const struct sample_parts *parts, enum sample_part part,
                                         uint64_t if_absent)
{
	return sample_parts_have(parts, part) ? load64(parts->part[part].data) : if_absent;
}

static inline void sample_parts_set(struct sample_parts *parts, enum sample_part part,
                                    struct bytes bytes)
{
	parts->present |= 1u << part;
	parts->part[part] = bytes;
}

static inline void sample_parts_set_word(struct sample_parts *parts, enum sample_part part,
                                         uint64_t word)
{
	parts->word[part] = word;
	sample_parts_set(parts, part, BYTES_OF(parts->word[part]));
}

/*
 * Appends the sample in the plan's layout; a missing part is written as empty or unknown.
 * If that outgrows a record, the far end of the stack copy or of the call chain gives way.
 */
int sample_join(const struct sample_plan *plan, const struct sample_parts *parts,
                struct buffer *out);

void trailer_split(const struct sample_plan *plan, struct bytes trailer,
                   struct sample_parts *parts);
void trailer_join(const struct sample_plan *plan, const struct sample_parts *parts,
                  struct buffer *out);
