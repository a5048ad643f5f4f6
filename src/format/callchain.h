/*
 * A stored call chain is a list of words, innermost frame first. Markers among them divide it
 * into sections, and say whose code each section's addresses are: the kernel's, the user's...
 */
#pragma once

#include "format/record.h"

#define CONTEXT_FIRST ((uint64_t)-4095) /* every word from here up is a marker */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)

struct chain_section {
	uint64_t marker;    /* 0 for addresses that come before any marker */
	enum cpumode mode;  /* perf takes those for the user's */
	struct bytes words; /* with the marker */
	struct bytes addresses;
};

/* The words of a sample's PART_CALLCHAIN, which may be empty. */
static inline struct bytes callchain_words(struct bytes part)
{
	return bytes_from(part, 8);
}

enum cpumode context_mode(uint64_t marker);
uint64_t context_of(enum cpumode mode);

/* Takes the next section from `*words`. False when there is none. */
static inline bool chain_take_section(struct bytes *words, struct chain_section *section)
{
	size_t start;
	size_t end;

	if (!words->size)
		return false;
	start = load64(words->data) >= CONTEXT_FIRST ? 8 : 0;
	section->marker = start ? load64(words->data) : 0;
	section->mode = context_mode(section->marker);
	/* What follows this marker is a cookie, by which the addresses are found later. */
	if (section->marker == CONTEXT_USER_DEFERRED)
		start = words->size;
	for (end = start; end < words->size && load64(words->data + end) < CONTEXT_FIRST;)
		end += 8;
	section->words = bytes_at(words->data, end);
	section->addresses = bytes_at(words->data + start, end - start);
	*words = bytes_from(*words, end);
	return true;
}

/* The front of a chain: the kernel's frames, up to where the user's begin or are deferred. */
struct bytes chain_before_user(struct bytes words);

/* The cookie that stands for the user part of a deferred call chain. */
bool callchain_cookie(struct bytes part, uint64_t *cookie);

/*
 * perf-unwind ends a chain whose outer frames are missing with a second CONTEXT_USER. To perf that
 * is an empty section, and the kernel never writes one.
 */
static inline bool chain_is_truncated(struct bytes words)
{
	return words.size > 8 && load64(words.data + words.size - 8) == CONTEXT_USER &&
	       chain_before_user(words).size < words.size - 8;
}

/* A PART_CALLCHAIN is made in `chain` by adding words between these two calls. */
void chain_begin(struct buffer *chain);
struct bytes chain_end(struct buffer *chain);

/* Makes the PART_CALLCHAIN that `words` gives once its user part is `user_words`. */
struct bytes chain_with_user(struct buffer *chain, struct bytes words, struct bytes user_words);
