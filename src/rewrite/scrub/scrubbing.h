/* What the scrubbing of samples and of other records shares. */
#pragma once

#include "rewrite/scrub/address_mover.h"
#include "rewrite/scrub/public_tracepoints.h"

struct scrubbing {
	const struct preamble *recorded;
	const struct preamble *public;
	struct machine *machine;
	struct public_tracepoint *tracepoints; /* by event */
	uint64_t first_date;                   /* 0 while no time has been one */
	bool kernel_has_id;
	bool vdso_has_id;
	struct address_mover mover;
};

/* No machine has been up for ten years, so a later time is a date, as with `perf record -k tai`. */
#define DATE_MIN (UINT64_C(315360000) * 1000000000)

/* Dates count from here instead, which leaves room for records that come out of order. */
#define FIRST_DATE_SHOWN (UINT64_C(100000) * 1000000000)

static inline uint64_t public_time(struct scrubbing *scrubbing, uint64_t time)
{
	if (time < DATE_MIN || !is_real_time(time))
		return time;
	if (!scrubbing->first_date)
		scrubbing->first_date = time;
	return time + FIRST_DATE_SHOWN > scrubbing->first_date
	               ? time + FIRST_DATE_SHOWN - scrubbing->first_date
	               : 1;
}

/* One of the words that both a sample and a trailer can have. */
static inline uint64_t public_word(struct scrubbing *scrubbing, enum sample_part part,
                                   uint64_t word)
{
	if (part == PART_TIME)
		return public_time(scrubbing, word);
	return part == PART_CPU ? (uint32_t)word : word;
}
