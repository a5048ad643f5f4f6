#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void *checked(void *allocated)
{
	if (!allocated)
		out_of_memory();
	return allocated;
}

void *alloc_zeroed(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *alloc_resize(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size));
}

void *copy_bytes(const void *data, size_t size)
{
	void *copy = alloc_resize(NULL, size, 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *copy_substring(const char *text, size_t most)
{
	return checked(strndup(text, most));
}

char *copy_string(const char *text)
{
	return checked(strdup(text));
}

char *format_string(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return checked(text);
}

static void advise_within(uintptr_t start, size_t size, size_t unit, int advice)
{
	uintptr_t first = roundup(start, unit);
	uintptr_t end = (start + size) / unit * unit;

	if (first < end)
		madvise((void *)first, end - first, advice);
}

void expect_to_fill(void *memory, size_t size)
{
	advise_within((uintptr_t)memory, size, 2 * MIB, MADV_HUGEPAGE);
#ifdef MADV_POPULATE_WRITE
	advise_within((uintptr_t)memory, size, 4 * KIB, MADV_POPULATE_WRITE);
#endif
}

void replace_string(char **slot, char *text)
{
	free(*slot);
	*slot = text;
}

void *array_grow(void *array, size_t count, size_t size)
{
	if (powerof2(count))
		array = alloc_resize(array, count ? 2 * count : 1, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(array, count, size, compare);
}

size_t count_up_to(const void *array, size_t count, size_t size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)array + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
