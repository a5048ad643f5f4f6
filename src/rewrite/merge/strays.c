#include "rewrite/merge/strays.h"

enum { SAME_TIME_MAX = 1024 };

static bool was_written_in_order(struct strays *strays, struct trace stray)
{
	uint64_t low = strays->recent_count - MIN(strays->recent_count, STRAYS_LOOK_BACK);
	uint64_t high = strays->recent_count;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (strays->recent[middle % STRAYS_LOOK_BACK].time < stray.time)
			low = middle + 1;
		else
			high = middle;
	}
	for (high = MIN(strays->recent_count, low + SAME_TIME_MAX); low < high; low++) {
		struct trace *written = &strays->recent[low % STRAYS_LOOK_BACK];

		if (written->time != stray.time)
			break;
		if (written->hash == stray.hash && written->input != stray.input) {
			/* It cannot stand for a second record of this input. */
			written->input = stray.input;
			return true;
		}
	}
	return false;
}

static uint64_t *count_of(struct strays *strays, struct trace stray, uint64_t key, uint64_t input)
{
	const uint64_t whole_key[] = { key, stray.time, stray.hash, input };

	return table_obtain(&strays->counts, BYTES_OF(whole_key), sizeof(uint64_t));
}

/* A record is written as many times as any one input has it. */
bool strays_is_copy(struct strays *strays, struct trace stray, uint64_t key)
{
	uint64_t *written;
	uint64_t *seen;

	if (was_written_in_order(strays, stray))
		return true;
	written = count_of(strays, stray, key, UINT64_MAX);
	seen = count_of(strays, stray, key, stray.input);
	if (++*seen <= *written)
		return true;
	*written = *seen;
	return false;
}

void strays_free(struct strays *strays)
{
	table_clear(&strays->counts, NULL);
	free(strays->recent);
}
