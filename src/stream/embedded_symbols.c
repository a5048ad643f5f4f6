#include "stream/embedded_symbols.h"

#include "base/memory.h"

/* Leaves room for the other features in what the reader takes. */
enum { LIST_SIZE_MAX = 24 * MIB };

/* `count_size` is that of the number of entries before them, or 0 if the list has none. */
static void add_list(struct preamble *to, const struct preamble *from, enum feature_id id,
                     size_t count_size)
{
	struct bytes known = preamble_feature(to, id);
	struct bytes more = preamble_feature(from, id);
	struct bytes entries = bytes_from(more, count_size);
	struct buffer list = { 0 };

	if (!entries.size ||
	    (known.size && memmem(known.data, known.size, entries.data, entries.size)))
		return;
	if (known.size + entries.size > LIST_SIZE_MAX) {
		note("left out an input's embedded symbols: all together are over %d bytes",
		     LIST_SIZE_MAX);
		return;
	}
	if (known.size < count_size)
		buffer_add_zeros(&list, count_size);
	else
		buffer_add(&list, known);
	buffer_add(&list, entries);
	store(list.data, count_size, load(list.data, count_size) + load(more.data, count_size));
	preamble_set_feature(to, id, buffer_bytes(&list));
	buffer_free(&list);
}

void embedded_symbols_add(struct preamble *to, const struct preamble *from)
{
	add_list(to, from, FEATURE_SIMPLEPERF_FILE, 0);
	add_list(to, from, FEATURE_SIMPLEPERF_FILE2, 0);
	add_list(to, from, FEATURE_HIPERF_SYMBOLS, 4);
}
