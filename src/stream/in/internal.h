/* What the parts of the reader share. */
#pragma once

#include "stream/in/reader.h"

#include <zstd.h>

struct inflater {
	ZSTD_DStream *stream;
	struct buffer pending; /* decoded, and not yet a whole record */
	bool broken;           /* some of the frame was lost, so the rest means nothing */
};

struct salvage_tally {
	uint64_t samples;
	uint64_t skipped_bytes;
	uint64_t gaps;
};

struct reader {
	struct source *source;
	struct reader_options options;
	struct stage *to;

	struct preamble *published; /* what the stages know */
	struct preamble *draft;     /* with what arrived since, or NULL */
	struct buffer held;         /* the opening, until the preamble is published */
	bool draft_sealed;
	size_t descriptions;
	size_t id_count;
	size_t kernel_bytes_held;

	bool opened;
	bool ended;
	bool bare;
	bool big_endian;
	bool preamble_repeats; /* ATTR records may be of events that are known already */
	const char *early_end; /* why a file's records stop short, if they do */
	char *damage;
	char *late_damage; /* found early, in what lies after a file's records */

	struct buffer native; /* one record, swapped or padded */
	struct inflater inflater;
	struct salvage_tally salvaged;
};

/* reader.c */

/* Keeps the message, with the input's name and the offset, and gives -1. */
int reader_fail(struct reader *reader, uint64_t offset, const char *format, ...) PRINTF(3);
/* As reader_fail(), for what --salvage gets past. */
int reader_fail_salvageable(struct reader *reader, uint64_t offset, const char *what);

int reader_refuse_second_recording(struct reader *reader);

/*
 * Takes records from the front of `*bytes`. It stops at one that is incomplete, that has a
 * payload or is compressed, or that has a `*problem`.
 */
int reader_take_records(struct reader *reader, struct bytes *bytes, const char **problem);

/* Takes any one sound record, which started at `offset` and has been consumed. */
int reader_take_outer(struct reader *reader, const uint8_t *record, uint64_t offset);

static inline bool is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* vet.c: each gives what is wrong, or NULL. */

struct frame {
	uint32_t type;
	size_t size;
};

struct frame frame_of(const struct reader *reader, const uint8_t *header);
static inline bool frame_is_plausible(struct frame frame)
{
	return frame.type && frame.type < RECORD_TYPE_LIMIT && frame.size >= RECORD_HEADER_SIZE;
}

/* Points `*record` at the record in this machine's byte order. */
const char *vet_record(struct reader *reader, const uint8_t **record);
/* For one that is no sample, and is in this machine's byte order. */
const char *vet_native_record(const struct preamble *preamble, const uint8_t *record);
/* How much of the front of `bytes` is sound samples. */
size_t vet_samples(const struct preamble *preamble, struct bytes bytes);
/* For bytes that start no record. The message is valid until the next error. */
const char *describe_garbage(struct bytes bytes);
const char *describe_start(struct bytes bytes);
bool starts_recording(struct bytes bytes);

/* collect.c: gathers the preamble. */

struct preamble *collect_draft(struct reader *reader);
/* The preamble that the next record is read by. */
const struct preamble *collect_current(struct reader *reader);
int collect_event(struct reader *reader, struct bytes attr, struct bytes ids);
int collect_feature(struct reader *reader, uint64_t id, struct buffer *body);
int collect_tracing(struct reader *reader, struct bytes data);
/* Takes a sound record: into the preamble, into the look-ahead, or on to the stages. */
int collect_record(struct reader *reader, const uint8_t *record);
/* Describes what has been gathered, if anything, and sends the records that were held. */
int collect_publish(struct reader *reader);
/* Something that perf would misread, and that is being repaired. */
int collect_flaw(struct reader *reader, const char *what);

/* header.c and file_header.c */

int read_header(struct reader *reader);
int read_file_header(struct reader *reader);

/* inflate.c */

int inflate_record(struct reader *reader, struct bytes record, uint64_t offset);
void inflater_free(struct inflater *inflater);

/* salvage.c */

/* Gives 1, or 0 at the end of the input. */
int salvage_step(struct reader *reader);
void salvage_report(const struct reader *reader);
