/*
 * Checks the bytes of one recording, in any of perf's formats, and pushes it into a stage.
 *
 * It does so in steps, each of which calls only those to its right:
 *
 *     reader -> header -> file_header -> recorder -> intake -> collector -> draft -> validate
 *           \         \-> lost_header             /        \-> dialect, decompressor
 *            \-> salvage ------------------------/
 *
 * All of them tell what is wrong with the input through damage.h.
 */
#pragma once

#include "stream/in/source.h"
#include "stream/stage.h"

struct reader_options {
	bool salvage; /* skip damage, and say so, instead of stopping there */
	bool strict;  /* what would be repaired, because perf misreads it, is damage too */
};

struct reader;

struct reader *reader_new(struct source *source, struct reader_options options, struct stage *to);

/* For one data.N of a `perf record --threads` directory: records alone, with no FINISHED_ROUND. */
struct reader *reader_new_bare(struct source *source, struct reader_options options,
                               const struct preamble *preamble, struct stage *to);

void reader_free(struct reader *reader);

/*
 * Passes on one more block. Gives 1, or 0 when the recording has ended, or -1.
 * Damage ends it too, after all that came before: see reader_damage().
 */
int reader_step(struct reader *reader);

/* Whether --salvage got past damage that may have cost records. */
bool reader_lacks_records(const struct reader *reader);

/* What was wrong, or NULL. */
const char *reader_damage(const struct reader *reader);
