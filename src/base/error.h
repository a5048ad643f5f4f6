/* Library code reports here and returns -1; the program decides what to print. */
#pragma once

#include <stdbool.h>

#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { ERROR_MESSAGE_MAX = 4096 };

/* Each thread has its own. The arguments may include error_message() itself, to add context. */
void error_set(const char *format, ...) PRINTF(1);
const char *error_message(void);

/* Keeps the message and gives -1, for `return fail(...)`. */
#define fail(...) (error_set(__VA_ARGS__), -1)

/* Something that the user should know, and that does not stop the work. */
void note(const char *format, ...) PRINTF(1);
void notes_mute(bool muted); /* for this thread */

/* The program defines these two. Any thread may call them. Notes of one `kind` share a format. */
void note_show(const char *kind, const char *message);
_Noreturn void out_of(const char *resource);

static inline _Noreturn void out_of_memory(void)
{
	out_of("memory");
}
