#include "symbols/jit/perf_map.h"

#include "base/hex.h"

#include <ctype.h>

static struct bytes without_spaces(struct bytes text)
{
	while (text.size && isspace(text.data[0]))
		text = bytes_from(text, 1);
	while (text.size && isspace(text.data[text.size - 1]))
		text.size--;
	return text;
}

static bool take_number(struct bytes *line, uint64_t *value)
{
	size_t length = scan_hex(*line, value);

	if (!length || length == line->size || !isspace(line->data[length]))
		return false;
	*line = without_spaces(bytes_from(*line, length));
	return true;
}

void perf_map_parse_line(struct code_index *index, struct bytes line)
{
	uint64_t start;
	uint64_t size;

	if (bytes_start_with(line, bytes_of_string("\xef\xbb\xbf")))
		line = bytes_from(line, 3);
	line = without_spaces(bytes_before_nul(line));
	if (take_number(&line, &start) && take_number(&line, &size))
		code_index_add(index, start, size, 0, line);
}

size_t perf_map_parse(struct code_index *index, struct bytes text)
{
	size_t done = 0;

	for (const uint8_t *end;
	     done < text.size && (end = memchr(text.data + done, '\n', text.size - done));
	     done = (size_t)(end - text.data) + 1)
		perf_map_parse_line(index,
		                    bytes_at(text.data + done, (size_t)(end - text.data) - done));
	return done;
}
