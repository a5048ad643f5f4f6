#include "base/parse.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static const char no_break_space[] = "\xc2\xa0";
static const char byte_order_mark[] = "\xef\xbb\xbf";

char *trim(char *text)
{
	char *end;

	while (isspace((unsigned char)*text) || starts_with(text, no_break_space))
		text += isspace((unsigned char)*text) ? 1 : 2;
	for (end = text + strlen(text); end > text; *end = '\0') {
		if (isspace((unsigned char)end[-1]))
			end--;
		else if (end - text >= 2 && starts_with(end - 2, no_break_space))
			end -= 2;
		else
			break;
	}
	return text;
}

int parse_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, 10);
	if (end == text || *end || errno || *value < least || *value > most)
		return fail("'%s' is not a whole number from %" PRId64 " to %" PRId64, text, least,
		            most);
	return 0;
}

bool scan_scaled(const char **text, uint64_t scale, uint64_t *value)
{
	unsigned __int128 digits = 0;
	unsigned __int128 divisor = 1;
	bool in_fraction = false;
	int count = 0;

	for (; isdigit((unsigned char)**text) || (**text == '.' && !in_fraction); ++*text) {
		if (**text == '.') {
			in_fraction = true;
			continue;
		}
		if (++count > 24)
			return false;
		digits = digits * 10 + (unsigned)(**text - '0');
		divisor *= in_fraction ? 10 : 1;
	}
	digits *= scale;
	*value = (uint64_t)(digits / divisor);
	return count && digits % divisor == 0 && digits / divisor <= UINT64_MAX;
}

uint64_t time_unit(struct bytes name)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\xc2\xb5s", 1000 },
		{ "ms", 1000000 },
		{ "s", NS_PER_SECOND },
		{ "m", 60ull * NS_PER_SECOND },
		{ "min", 60ull * NS_PER_SECOND },
		{ "h", 3600ull * NS_PER_SECOND },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (bytes_equal(name, bytes_of_string(units[i].name)))
			return units[i].ns;
	return 0;
}

int parse_size(const char *text, uint64_t *size)
{
	static const char units[] = "KMGT";
	const char *number = text + strspn(text, " ");
	const char *rest = number + strspn(number, "0123456789. ");
	const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
	uint64_t scale = unit ? (uint64_t)1 << 10 * (unit - units + 1) : 1;

	rest += unit != NULL;
	if ((*rest && strcasecmp(rest, "B") != 0 && (!unit || strcasecmp(rest, "iB") != 0)) ||
	    !scan_scaled(&number, 1000, size) || strcspn(number, "0123456789.") < strlen(number) ||
	    *size / 1000 >= UINT64_MAX / scale)
		return fail("'%s' is not a size, such as 500M or 2G", text);
	*size = *size / 1000 * scale + *size % 1000 * scale / 1000;
	return 0;
}

int parse_duration(const char *text, uint64_t bare_unit, uint64_t *ns)
{
	const char *number_end = text + strspn(text, "0123456789.");
	const char *suffix = number_end + strspn(number_end, " ");
	uint64_t unit = *suffix ? time_unit(bytes_of_string(suffix)) : bare_unit;
	const char *at = text;

	if (!unit || !scan_scaled(&at, unit, ns) || at != number_end)
		return fail("'%s' is not a time: give a number, with ns, us, ms, s, m or h", text);
	return 0;
}

static int handle_lines(const char *path, char *text, text_handler handle, void *context)
{
	for (size_t number = 1; *text; number++) {
		size_t length = strcspn(text, "\r\n");
		size_t ending = starts_with(text + length, "\r\n") ? 2 : text[length] != '\0';
		char *line = text;

		text[length] = '\0';
		text += length + ending;
		if (starts_with(line, byte_order_mark))
			line += strlen(byte_order_mark);
		line = trim(line);
		if (*line && handle(context, line))
			return fail("%s:%zu: %s", path, number, error_message());
	}
	return 0;
}

int for_each_line(const char *path, text_handler handle, void *context)
{
	struct buffer contents = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int status;

	if (fd < 0 || read_to_end(fd, &contents))
		status = fail("%s: %s", path, strerror(errno));
	else if (strlen(buffer_string(&contents)) != contents.size)
		status = fail("%s: has NUL bytes, as UTF-16 has; save it as UTF-8", path);
	else
		status = handle_lines(path, buffer_string(&contents), handle, context);
	if (fd >= 0)
		close(fd);
	buffer_free(&contents);
	return status;
}

/* Commas belong to the name inside cpu/a=1,b=2/, map<K, V> and f(a, b). */
static size_t item_length(const char *list)
{
	int depth = 0;
	size_t at = 0;

	for (; list[at] && (list[at] != ',' || depth > 0); at++) {
		const char *closing = list[at] == '/' ? strchr(list + at + 1, '/') : NULL;
		bool names_pmu = closing && at && at == strcspn(list, "/:");

		if (names_pmu && memchr(list + at, '=', (size_t)(closing - list) - at))
			at = (size_t)(closing - list);
		else if (list[at] == '<' || list[at] == '(')
			depth++;
		else if (list[at] == '>' || list[at] == ')')
			depth--;
	}
	return depth > 0 ? strcspn(list, ",") : at;
}

int for_each_list_item(const char *list, text_handler handle, void *context)
{
	int status = 0;

	while (*list && !status) {
		size_t length = item_length(list);
		char *copy = copy_substring(list, length);
		char *item = trim(copy);

		if (starts_with(item, "file://"))
			status = for_each_line(item + strlen("file://"), handle, context);
		else if (*item)
			status = handle(context, item);
		free(copy);
		list += length + (list[length] != '\0');
	}
	return status;
}
