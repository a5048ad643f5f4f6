/* Checks the bytes of one recording, in any of perf's formats, and pushes it into a stage. */
#pragma once

#include "stream/in/source.h"
#include "stream/stage.h"

enum {
	FEATURE_SIZE_MAX = 32 << 20, /* all features together, and the tracing data */
	PAYLOAD_SIZE_MAX = 0x7fffffff,
	LATE_DESCRIPTIONS_MAX = 1024,
};

struct reader_options {
	bool salvage; /* skip damage, and say so, instead of stopping there */
	bool strict;  /* what would be repaired, because perf misreads it, is damage too */
};

struct reader;

struct reader *reader_new(struct source *source, struct reader_options options, struct stage *to);

/* For one data.N of a `perf record --threads` directory: records alone, without rounds. */
struct reader *reader_new_bare(struct source *source, struct reader_options options,
                               const struct preamble *preamble, struct stage *to);

void reader_free(struct reader *reader);

/*
 * Passes on one more block. Gives 1, or 0 when the recording has ended, or -1.
 * Damage ends it too, after all that came before: see reader_damage().
 */
int reader_step(struct reader *reader);

/* What was wrong, or NULL. */
const char *reader_damage(const struct reader *reader);
