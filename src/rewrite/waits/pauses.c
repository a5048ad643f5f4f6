#include "rewrite/waits/pauses.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "format/bodies.h"
#include "format/stat.h"

#include <ctype.h>

enum {
	/* perf starts its timer about when the command starts, and anew at each end of a range. */
	SLACK_MS = 100,
	DRIFT_MS = 25,
	PAUSES_MAX = 256, /* the last stands for all further ones */
};

static bool take_number(const char **text, int64_t *number)
{
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoll(*text, &end, 10);
	*text = end + strspn(end, " ");
	return *number <= INT32_MAX;
}

static bool take_range(const char **text, int64_t *from, int64_t *to)
{
	return take_number(text, from) && *(*text)++ == '-' && take_number(text, to);
}

/* Takes milliseconds as in "0-200,1600-2000". Records start with the timer, or with the first
 * range. */
static void add_ranges(struct pauses *pauses, const char *text, bool at_once)
{
	int64_t delay;
	int64_t off;
	int64_t on;
	int64_t next_off;

	if (!take_range(&text, &delay, &off))
		return;
	for (int64_t slack = SLACK_MS;
	     *text++ == ',' && take_range(&text, &on, &next_off) && on > off;
	     off = next_off, slack += DRIFT_MS) {
		struct pause pause = {
			.earliest = (uint64_t)(at_once ? MAX(off - delay - SLACK_MS, 0) : 0) *
			            NS_PER_MILLISECOND,
			.latest = (uint64_t)(off + slack) * NS_PER_MILLISECOND,
			.length = (uint64_t)(on - off) * NS_PER_MILLISECOND,
		};

		if (pauses->count == PAUSES_MAX) {
			pauses->count--;
			pause.earliest = pauses->all[pauses->count].earliest;
			pause.length = MIN(pause.length, pauses->all[pauses->count].length);
		}
		*APPEND(pauses->all, pauses->count) = pause;
	}
}

/* The value of a long option, which is in its own word or the next. */
static const char *value_of(const char *option, const char *next)
{
	return strchr(option, '=') ? strchr(option, '=') + 1 : next;
}

/* Nothing marks where the command's own arguments begin, but few have such values. */
static void take_word(struct pauses *pauses, const char *word, const char *next, bool at_once)
{
	const char *letter = word[0] == '-' && word[1] != '-' ? strchr(word, 'D') : NULL;

	if (letter)
		add_ranges(pauses, letter[1] ? letter + 1 : next, at_once);
	else if (starts_with(word, "--del"))
		add_ranges(pauses, value_of(word, next), at_once);
	else if (starts_with(word, "--cont"))
		pauses->on_command |= starts_with(value_of(word, next), "fd:") ||
		                      starts_with(value_of(word, next), "fifo:");
}

/* Unlike a command, or the whole system, a process that perf attached to may be silent for any
 * time. */
static bool starts_at_once(const struct facts *facts)
{
	const uint8_t *threads = facts->thread_map;

	return threads && thread_map_count(threads) == 1 &&
	       (thread_map_tid(threads, 0) == facts->workload_pid ||
	        thread_map_tid(threads, 0) == NO_PID);
}

void pauses_init(struct pauses *pauses, const struct preamble *preamble)
{
	struct cursor words = preamble_command_words(preamble);
	char *word = copy_string("");

	for (bool more = true; more && strcmp(word, "--") != 0;) {
		struct bytes text;
		char *next;

		more = words.rest.size && !words.overrun;
		text = feature_take_string(&words);
		next = copy_substring(text.size ? (const char *)text.data : "", text.size);
		take_word(pauses, word, next, starts_at_once(&preamble->facts));
		free(word);
		word = next;
	}
	free(word);
}

void pauses_free(struct pauses *pauses)
{
	free(pauses->all);
}

bool pauses_within(const struct pauses *pauses, uint64_t start, uint64_t end, bool ended)
{
	for (size_t i = 0; i < pauses->count; i++) {
		const struct pause *pause = &pauses->all[i];
		uint64_t from = MAX(start, pause->earliest);

		if (from <= pause->latest && from < end && (!ended || end - from >= pause->length))
			return true;
	}
	return false;
}
