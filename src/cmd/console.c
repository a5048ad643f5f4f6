#include "cmd/console.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum { FIRST_PROGRESS_MS = 1000, PROGRESS_MS = 200, CULPRIT_MAX = 200 };

static const char *name;
static uint64_t next_progress_ms;
static atomic_bool progress_shown;
static const char *culprit;
static size_t culprit_position;

void console_init(const char *tool_name)
{
	name = tool_name;
	next_progress_ms = monotonic_ms() + FIRST_PROGRESS_MS;
}

void console_say(const char *message)
{
	struct buffer line = { 0 };

	console_end_progress();
	text_add_escaped(&line, bytes_of_string(message), "");
	fprintf(stderr, "%s: %s\n", name, buffer_string(&line));
	buffer_free(&line);
}

void console_blame(const char *text, uint64_t position)
{
	culprit = text;
	culprit_position = position;
}

void console_show_culprit(void)
{
	struct buffer line = { 0 };
	size_t column;

	if (!culprit || strlen(culprit) > CULPRIT_MAX)
		return;
	text_add_escaped(&line, bytes_at(culprit, culprit_position), "");
	column = line.size;
	text_add_escaped(&line, bytes_of_string(culprit + culprit_position), "");
	fprintf(stderr, "  %s\n  %*s^\n", buffer_string(&line), (int)column, "");
	buffer_free(&line);
}

void console_progress(uint64_t done, uint64_t size)
{
	if (!size || monotonic_ms() < next_progress_ms)
		return;
	next_progress_ms = monotonic_ms() + PROGRESS_MS;
	progress_shown = true;
	fprintf(stderr, "\r%s: %.0f%% of %" PRIu64 " MB\033[K", name,
	        100 * (double)done / (double)size, size / 1000000);
}

void console_end_progress(void)
{
	if (atomic_exchange(&progress_shown, false))
		fputs("\r\033[K", stderr);
}
