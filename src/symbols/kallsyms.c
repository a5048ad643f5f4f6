#include "symbols/kallsyms.h"

#include "base/hex.h"
#include "base/memory.h"
#include "base/thread.h"
#include "symbols/opening.h"

#include <stdatomic.h>
#include <unistd.h>

enum { TYPICAL_LINE = 40, READ_STEP = 65536 };

static bool is_gap(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static char *skip_gap(char *at)
{
	while (is_gap(*at))
		at++;
	return at;
}

/* Ends the word in place, and gives what follows it. */
static char *end_word(char *word)
{
	char *end = word + strcspn(word, " \t\r");

	if (!*end)
		return end;
	*end = '\0';
	return skip_gap(end + 1);
}

/* A module's lines stand together, so it is enough to compare with the one before. */
static uint16_t module_number(struct symbols *symbols, char *name)
{
	size_t count = symbols->module_count;

	if (!*name)
		return 0;
	end_word(name);
	if (count < UINT16_MAX && (!count || strcmp(symbols->modules[count - 1], name) != 0))
		*APPEND(symbols->modules, symbols->module_count) = name;
	return (uint16_t)symbols->module_count;
}

/* ADDRESS TYPE NAME, and a tab and [MODULE]. */
static void parse_line(struct symbols *symbols, char *line, const char *end)
{
	uint64_t address;
	struct symbol *symbol;
	char type;

	line = skip_gap(line);
	line = skip_gap(line + scan_hex(bytes_at(line, (size_t)(end - line)), &address));
	type = *line;
	if (!address || !type || !strchr("tTWwDdBb", type) || !is_gap(line[1]))
		return;
	line = skip_gap(line + 1);
	if (*line == '$')
		return;
	symbol = symbols_add(symbols, address, UINT32_MAX, line,
	                     type == 'W'  ? BINDING_WEAK
	                     : type < 'a' ? BINDING_GLOBAL
	                                  : BINDING_LOCAL);
	symbol->is_unsized = true;
	symbol->module = module_number(symbols, end_word(line));
}

void kallsyms_parse(struct symbols *symbols)
{
	char *line = buffer_string(&symbols->text);

	symbols_reserve(symbols, symbols->text.size / TYPICAL_LINE);
	if (starts_with(line, "\xef\xbb\xbf"))
		line += 3;
	while (*line) {
		char *end = strchrnul(line, '\n');
		char *next = end + (*end != '\0');

		*end = '\0';
		parse_line(symbols, line, end);
		line = next;
	}
}

struct kallsyms_reader {
	int fd;
	struct symbols symbols;
	bool has_thread;
	pthread_t thread;
	atomic_bool unwanted;
	atomic_bool done;
};

/* A user who may not see the addresses gets only zeros, and need not wait for them all. */
static bool hides_addresses(struct bytes text)
{
	static const char hidden_code[] = "\n0000000000000000 T ";

	return memmem(text.data, text.size, hidden_code, strlen(hidden_code));
}

static void *read_running(void *context)
{
	struct kallsyms_reader *reader = context;
	struct buffer *text = &reader->symbols.text;
	ssize_t got = 0;

	while (reader->fd >= 0 && !reader->unwanted &&
	       (got = read(reader->fd, buffer_room(text, READ_STEP), READ_STEP)) > 0) {
		text->size += (size_t)got;
		if (hides_addresses(bytes_at(text->data + text->size - got, (size_t)got)))
			break;
	}
	if (!got)
		kallsyms_parse(&reader->symbols);
	reader->done = true;
	return NULL;
}

struct kallsyms_reader *kallsyms_reader_start(void)
{
	struct kallsyms_reader *reader = alloc_zeroed(1, sizeof(*reader));

	reader->fd = open_if_present("/proc/kallsyms");
	reader->has_thread = !thread_start(&reader->thread, read_running, reader);
	if (!reader->has_thread)
		read_running(reader);
	return reader;
}

bool kallsyms_reader_is_done(struct kallsyms_reader *reader)
{
	return reader->done;
}

void kallsyms_reader_end(struct kallsyms_reader *reader, struct symbols *symbols)
{
	if (!reader)
		return;
	reader->unwanted = !symbols;
	if (reader->has_thread)
		pthread_join(reader->thread, NULL);
	if (reader->fd >= 0)
		close(reader->fd);
	if (symbols)
		*symbols = reader->symbols;
	else
		symbols_free(&reader->symbols);
	free(reader);
}
