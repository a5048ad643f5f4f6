#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(struct buffer *buffer, size_t more)
{
	buffer->capacity = MAX(buffer->size + more + 64, buffer->capacity + buffer->capacity / 2);
	buffer->data = alloc_resize(buffer->data, buffer->capacity, 1);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		out_of_memory();
	buffer_add(buffer, bytes_at(text, (size_t)length));
	free(text);
}

void buffer_drop_front(struct buffer *buffer, size_t count)
{
	if (!count)
		return;
	buffer->size -= count;
	memmove(buffer->data, buffer->data + count, buffer->size);
}
