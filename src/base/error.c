#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_message[ERROR_MESSAGE_MAX];
static _Thread_local bool notes_muted;

void error_set(const char *format, ...)
{
	char message[ERROR_MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	memcpy(last_message, message, strlen(message) + 1);
}

const char *error_message(void)
{
	return last_message;
}

void note(const char *format, ...)
{
	char message[ERROR_MESSAGE_MAX];
	va_list arguments;

	if (notes_muted)
		return;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	note_show(format, message);
}

void notes_mute(bool muted)
{
	notes_muted = muted;
}
