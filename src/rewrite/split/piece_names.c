#include "rewrite/split/piece_names.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

/* A number with more digits gets a letter in front, and so still sorts last. */
enum { DIGITS = 8, SHORT_NUMBER_MAX = 99999999, LONG_DIGITS = 16 };

/* Both leave room in a file's name for "+N" and ".partial". */
enum { KEY_MAX = 100, STEM_MAX = NAME_MAX - KEY_MAX - 32 };

/* Of a piece, or of a file made from one, as in flight.00000007.partial. 0 for any other. */
static uint64_t number_in(const char *name, const char *stem)
{
	size_t digits = DIGITS;

	if (!starts_with(name, stem) || name[strlen(stem)] != '.')
		return 0;
	name += strlen(stem) + 1;
	if (*name == 'n') {
		name++;
		digits = LONG_DIGITS;
	}
	return strspn(name, "0123456789") == digits ? strtoull(name, NULL, 10) : 0;
}

int piece_names_init(struct piece_names *names, const char *prefix)
{
	const char *stem = prefix + directory_length(prefix);
	char *path;
	DIR *directory;

	*names = (struct piece_names){ .prefix = prefix };
	if (!*stem || strlen(stem) > STEM_MAX)
		return fail("%s: the prefix must end in a name of 1 to %d bytes", prefix, STEM_MAX);
	path = format_string("%.*s.", directory_length(prefix), prefix);
	directory = opendir(path);
	free(path);
	if (!directory)
		return fail("%s: %s", prefix, strerror(errno));
	for (const struct dirent *entry; (entry = readdir(directory));)
		names->last_number = MAX(names->last_number, number_in(entry->d_name, stem));
	closedir(directory);
	return 0;
}

static bool is_taken(const char *name)
{
	char *partial = format_string("%s.partial", name);
	struct stat status;
	bool taken = !lstat(name, &status) || !lstat(partial, &status);

	free(partial);
	return taken;
}

char *piece_name_next(struct piece_names *names)
{
	char *name = NULL;

	do {
		bool is_long = ++names->last_number > SHORT_NUMBER_MAX;

		replace_string(&name,
		               format_string("%s.%s%0*" PRIu64, names->prefix, is_long ? "n" : "",
		                             is_long ? LONG_DIGITS : DIGITS, names->last_number));
	} while (is_taken(name));
	return name;
}

static bool is_plain(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       strchr("_:-", c);
}

char *piece_name_for(const struct piece_names *names, const char *key)
{
	struct buffer plain = { 0 };
	char *name;

	for (; *key && plain.size < KEY_MAX; key++)
		buffer_printf(&plain, is_plain(*key) ? "%c" : "%%%02X", (uint8_t)*key);
	if (!plain.size)
		buffer_add_char(&plain, '%');
	name = format_string("%s.%s", names->prefix, buffer_string(&plain));
	for (unsigned number = 2; is_taken(name); number++)
		replace_string(&name, format_string("%s.%s+%u", names->prefix,
		                                    buffer_string(&plain), number));
	buffer_free(&plain);
	return name;
}
