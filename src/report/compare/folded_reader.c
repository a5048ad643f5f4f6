#include "report/compare/folded_reader.h"

#include "base/memory.h"

#include <ctype.h>
#include <iconv.h>

enum { COUNT_TEXT_MAX = 40, SHOWN_MAX = 40 };

/* Far above any real count, and low enough that no sum overflows. */
#define COUNT_MAX 1e18

struct folded_reader {
	struct tally *tally;
	struct buffer line; /* as much of it as has come */
	uint64_t line_number;
	bool after_return; /* the last line ended with CR, so an LF may still belong to it */
	struct buffer functions;
};

static bool is_utf16(struct bytes start)
{
	return start.size >= 2 && (load16(start.data) == 0xfeff || load16(start.data) == 0xfffe);
}

bool is_folded_text(struct bytes start)
{
	return is_utf16(start) || !start.size || !memchr(start.data, 0, start.size);
}

static struct bytes trimmed(struct bytes text)
{
	while (text.size && isspace(text.data[0]))
		text = bytes_from(text, 1);
	while (text.size && isspace(text.data[text.size - 1]))
		text.size--;
	return text;
}

/* Takes the last word off a trimmed line. */
static struct bytes take_last_word(struct bytes *line)
{
	size_t start = line->size;
	struct bytes word;

	while (start && !isspace(line->data[start - 1]))
		start--;
	word = bytes_from(*line, start);
	*line = trimmed(bytes_at(line->data, start));
	return word;
}

static bool parse_count(struct bytes word, double *count)
{
	char text[COUNT_TEXT_MAX + 1] = "";
	char *end;

	if (!word.size || word.size > COUNT_TEXT_MAX || !isdigit(word.data[0]))
		return false;
	memcpy(text, word.data, word.size);
	*count = strtod(text, &end);
	return end == text + word.size && !strpbrk(text, "xX") && *count <= COUNT_MAX;
}

static void add_stack(struct folded_reader *reader, struct bytes frames, double count)
{
	reader->functions.size = 0;
	while (frames.size) {
		const uint8_t *end = memchr(frames.data, ';', frames.size);
		size_t size = end ? (size_t)(end - frames.data) : frames.size;

		buffer_add_u32(&reader->functions,
		               tally_function(reader->tally, trimmed(bytes_at(frames.data, size))));
		frames = bytes_from(frames, MIN(size + 1, frames.size));
	}
	tally_add(reader->tally, buffer_bytes(&reader->functions), (struct cost){ count, count });
}

/* A thread's name may start with # too, but is not likely to go on with a space. */
static bool is_comment(struct bytes line)
{
	return line.data[0] == '#' &&
	       (line.size == 1 || isspace(line.data[1]) || line.data[1] == '#');
}

static int take_line(struct folded_reader *reader, struct bytes line)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct bytes word;
	struct bytes rest;
	double count;
	double other;

	/* On any line, since files are joined with cat. */
	if (bytes_start_with(line, bytes_of_string(byte_order_mark)))
		line = bytes_from(line, strlen(byte_order_mark));
	line = trimmed(line);
	if (!line.size || is_comment(line))
		return 0;
	word = take_last_word(&line);
	if (!parse_count(word, &count))
		return fail("it ends with '%.*s', but folded stacks end with a space and a count, "
		            "as in 'main;parse 1200'",
		            (int)MIN(word.size, SHOWN_MAX),
		            word.data + word.size - MIN(word.size, SHOWN_MAX));
	rest = line;
	if (parse_count(take_last_word(&rest), &other) && rest.size)
		return fail("it ends with two numbers; a run has one count for each stack, written "
		            "without spaces");
	/* py-spy, for one, counts the samples that had no stack on such a line. */
	add_stack(reader, line.size ? line : bytes_of_string(" "), count);
	return 0;
}

static size_t line_length(struct bytes text)
{
	const uint8_t *newline = memchr(text.data, '\n', MIN(text.size, 4 * KIB));
	size_t length = newline ? (size_t)(newline - text.data) : MIN(text.size, 4 * KIB);
	const uint8_t *carriage_return = memchr(text.data, '\r', length);

	return carriage_return ? (size_t)(carriage_return - text.data) : length;
}

/* Lines end with LF, CRLF or CR. */
static int take_text(struct folded_reader *reader, struct bytes text)
{
	while (text.size) {
		size_t length = line_length(text);
		bool ends_crlf = reader->after_return && text.data[0] == '\n';

		reader->after_return = false;
		buffer_add(&reader->line, bytes_at(text.data, length));
		text = bytes_from(text, length);
		if (reader->line.size > FOLDED_LINE_MAX)
			return fail("it is longer than %d MB, which is the limit",
			            FOLDED_LINE_MAX >> 20);
		if (!text.size || (text.data[0] != '\n' && text.data[0] != '\r'))
			continue;
		if (take_line(reader, buffer_bytes(&reader->line)))
			return -1;
		reader->line.size = 0;
		reader->line_number += !ends_crlf;
		reader->after_return = text.data[0] == '\r';
		text = bytes_from(text, 1);
	}
	return 0;
}

/* As Windows PowerShell's > saves text. A character that is cut stays in the window. */
static int take_utf16(struct folded_reader *reader, iconv_t converter, struct source *source)
{
	struct buffer text = { 0 };
	char *from = (char *)source->window.data;
	size_t from_left = source->window.size;
	size_t to_left = 2 * from_left;
	char *to = (char *)buffer_room(&text, to_left);
	int status;

	iconv(converter, &from, &from_left, &to, &to_left);
	text.size = (size_t)(to - (char *)text.data);
	source_consume(source, source->window.size - from_left);
	status = take_text(reader, buffer_bytes(&text));
	buffer_free(&text);
	return !status && from_left >= 4 ? fail("it is not valid UTF-16") : status;
}

static int take_window(struct folded_reader *reader, iconv_t converter, struct source *source)
{
	struct bytes text = source->window;

	if (converter)
		return take_utf16(reader, converter, source);
	source_consume(source, text.size);
	if (text.size && memchr(text.data, 0, text.size))
		return fail("a NUL byte follows, so this is neither text nor a perf recording");
	return take_text(reader, text);
}

int read_folded_text(struct source *source, struct tally *tally)
{
	struct folded_reader reader = { .tally = tally, .line_number = 1 };
	iconv_t converter = is_utf16(source->window) ? iconv_open("UTF-8", "UTF-16") : NULL;
	int more = 1;
	int status = 0;

	if (converter == (iconv_t)-1)
		return fail("%s: it is UTF-16; save it as UTF-8", source->name);
	while (more > 0 && !(status = take_window(&reader, converter, source)))
		more = stop_check(source->stop) ? -1 : source_fill(source);
	if (!more)
		status = source->window.size ? fail("it ends within a character")
		                             : take_line(&reader, buffer_bytes(&reader.line));
	if (converter)
		iconv_close(converter);
	buffer_free(&reader.line);
	buffer_free(&reader.functions);
	if (status)
		return fail("%s: line %llu: %s", source->name,
		            (unsigned long long)reader.line_number, error_message());
	return more;
}
