#include "cmd/notes.h"

#include "base/memory.h"
#include "base/table.h"
#include "cmd/console.h"

#include <inttypes.h>
#include <pthread.h>

enum { SHOWN_MAX = 5 };

struct note_kind {
	struct table shown;
	uint64_t left_out;
	char *last;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table kinds;

static void take_note(struct note_kind *kind, const char *message)
{
	if (table_find(&kind->shown, bytes_of_string(message)))
		return;
	if (table_count(&kind->shown) < SHOWN_MAX) {
		table_intern(&kind->shown, bytes_of_string(message));
		console_say(message);
	} else {
		kind->left_out++;
		replace_string(&kind->last, copy_string(message));
	}
}

void note_show(const char *kind, const char *message)
{
	pthread_mutex_lock(&lock);
	take_note(table_obtain(&kinds, bytes_of_string(kind), sizeof(struct note_kind)), message);
	pthread_mutex_unlock(&lock);
}

static void sum_up_kind(void *value)
{
	struct note_kind *kind = value;

	if (kind->left_out > 1)
		replace_string(&kind->last,
		               format_string("%" PRIu64 " more notes like this one: %s",
		                             kind->left_out, kind->last));
	if (kind->last)
		console_say(kind->last);
	free(kind->last);
	table_clear(&kind->shown, NULL);
}

void notes_sum_up(void)
{
	pthread_mutex_lock(&lock);
	table_clear(&kinds, sum_up_kind);
	pthread_mutex_unlock(&lock);
}
