/* Turns what a big-endian perf wrote into this machine's byte order, in place. */
#pragma once

#include "format/sample.h"

void swap_words(uint8_t *words, size_t size);
void swap_record_header(uint8_t *record);
void swap_attr(uint8_t *attr, size_t size);

/* These take a record whose header is swapped already. They stop where it proves too short. */
void swap_sample(const struct sample_plan *plan, uint8_t *sample);
void swap_trailer(const struct sample_plan *plan, uint8_t *trailer);
void swap_body(uint8_t *record, size_t body_end, uint64_t read_format);

/* `cpus` is the first number of NRCPUS. False for a feature whose layout we do not know. */
bool swap_feature(uint64_t id, uint8_t *body, size_t size, uint32_t cpus);
