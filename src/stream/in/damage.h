/*
 * What is wrong with one input, and what the user is told about it.
 *
 * Every step of the reader fails in the usual way, with -1 through fail(). A step that blames
 * the input does so through one of these calls, which keep the message. That is the only
 * difference between damage, after which the output is finished, and any other failure.
 */
#pragma once

#include "stream/in/source.h"

struct damage {
	const struct source *source;
	bool salvage; /* get past damage where that is possible */
	bool strict;  /* what would be repaired is damage too */

	char *message;       /* of the damage that ended the reading, or NULL */
	char *after_records; /* see damage_defer() */
	bool features_lost;  /* so that their absence is not told a second time */

	/* For --salvage's closing note. */
	uint64_t places;
	uint64_t text_places; /* of those, the ones that cost no record */
	uint64_t skipped_bytes;
	uint64_t skipped_samples;
	uint64_t kept_samples;
};

/* Ends the reading. Gives -1. */
int damage_fatal(struct damage *damage, uint64_t offset, const char *format, ...) PRINTF(3);

/* The same, or with --salvage a note and 0. `what` may be error_message(). */
int damage_salvageable(struct damage *damage, uint64_t offset, const char *what);

/* For damage that lies behind a file's records, and so is told once they have been passed on. */
void damage_defer(struct damage *damage, const char *what);

/* Something that perf would misread, and that we put right. A note, unless `strict`. */
int damage_repaired(struct damage *damage, const char *what);

/* Sums up what --salvage got past, if anything. */
void damage_report(const struct damage *damage);

void damage_free(struct damage *damage);
