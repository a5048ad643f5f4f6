/*
 * Cuts the source's bytes into records, checks each, and hands it to the collector.
 * Compressed records are opened here, and the payloads that follow some records are fetched.
 */
#pragma once

#include "format/header.h"
#include "stream/in/collector.h"
#include "stream/in/decompressor.h"
#include "stream/in/dialect.h"

enum { PAYLOAD_SIZE_MAX = 0x7fffffff };

struct intake {
	struct source *source;
	struct damage *damage;
	struct collector *collector;
	bool big_endian;
	bool bare;  /* a part of a directory, which describes nothing */
	bool ended; /* inside a payload, so that nothing more can be read */
	struct dialect dialect;
	struct file_section next_section; /* of records, to be read when the source has ended */

	struct buffer native; /* the record that was checked last, if it had to be rewritten */
	struct decompressor decompressor;
	bool compression_broken; /* some of it was lost, so the rest means nothing */
};

/* The head of the record at `at`. False if no record can start so. */
bool intake_head(const struct intake *intake, const uint8_t *at, struct record_head *head);

/* Whether the record is followed by bytes that its size does not count. */
bool intake_has_payload(const struct intake *intake, const uint8_t *record);

/*
 * Validates a whole record, and points `*record` at the form in which it is to be taken. That
 * form lasts until the next check. Fails through fail(), and changes nothing else.
 */
int intake_check(struct intake *intake, const uint8_t **record);

/* Takes a checked record, which started at `offset` and has been consumed from the source. */
int intake_take(struct intake *intake, const uint8_t *record, uint64_t offset);

/* How much of the front of `bytes` is samples that need no more than intake_take_samples(). */
size_t intake_measure_samples(const struct intake *intake, struct bytes bytes);
int intake_take_samples(struct intake *intake, struct bytes samples);

/* Takes what a compressed record holds, even if the record is cut short. */
int intake_decompress(struct intake *intake, struct bytes record, uint64_t offset);

/* Takes all whole records in the source's window, and stops at damage. */
int intake_take_window(struct intake *intake);

/* Moves the source, which has ended, to `next_section`. */
int intake_enter_next_section(struct intake *intake);

/* For where starts_recording() holds in the middle of the input. Gives -1. */
int intake_refuse_second_recording(struct intake *intake);

void intake_free(struct intake *intake);
