/* Allocation that succeeds or calls out_of_memory(). */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *copy_bytes(const void *data, size_t size) __attribute__((returns_nonnull));
char *copy_substring(const char *text, size_t most) __attribute__((returns_nonnull));
char *copy_string(const char *text) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));

/* For memory that is about to be filled. Taking it a page at a time costs more than the filling. */
void expect_to_fill(void *memory, size_t size);

/* Frees *slot and puts an allocated string, or NULL, in its place. */
void replace_string(char **slot, char *text);

void *array_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/*
 * Adds a zeroed element and gives its address. The capacity is implied by the count,
 * so an array grown this way must not be allocated in any other.
 */
#define APPEND(array, count)                                                                       \
	((array) = array_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* qsort(), but defined for the empty array that is still NULL. */
void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));

/* In an array that is sorted by its elements' first member, a uint64_t: how many are at most `key`.
 */
size_t count_up_to(const void *array, size_t count, size_t size, uint64_t key);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
