#include "cmd/options.h"

#include "base/memory.h"
#include "base/parse.h"
#include "stream/in/read_ahead.h"
#include "stream/out/encoder.h"

#include <errno.h>
#include <getopt.h>
#include <unistd.h>

enum { OPTIONS_MAX = 48, FIRST_LONG_CODE = 256, HELP_COLUMN = 31 };

struct shared_options shared = { .read_ahead = READ_AHEAD_DEFAULT };

static int add_input(char *path)
{
	*APPEND(shared.inputs, shared.input_count) = path;
	return 0;
}

static int set_output(char *path)
{
	shared.output = path;
	return *path ? 0 : fail("the name is empty");
}

static int set_format(char *name)
{
	shared.sink.format = !strcmp(name, "pipe")   ? FORMAT_PIPE
	                     : !strcmp(name, "file") ? FORMAT_FILE
	                                             : FORMAT_BY_TARGET;
	return shared.sink.format ? 0 : fail("'%s' is neither pipe nor file", name);
}

static int set_compression(char *text)
{
	int64_t level = 1;
	int status = text ? parse_integer(text, 0, COMPRESSION_LEVEL_MAX, &level) : 0;

	shared.sink.compression = (int)level;
	return status;
}

static int set_read_ahead(char *text)
{
	shared.has_read_ahead = true;
	return parse_size(text, &shared.read_ahead);
}

static int set_path(const char **slot, const char *path)
{
	*slot = path;
	return access(path, R_OK) ? fail("%s: %s", path, strerror(errno)) : 0;
}

static int set_symfs(char *path)
{
	return set_path(&shared.symbols.symfs, path);
}

static int set_kallsyms(char *path)
{
	return set_path(&shared.symbols.kallsyms, path);
}

/* clang-format off */
static const struct tool_option symbol_options[] = {
	{ "symfs", 0, "DIR", "look for binaries under DIR", .handle = set_symfs },
	{ "kallsyms", 0, "FILE", "take the kernel's symbols from FILE", .handle = set_kallsyms },
	{ 0 },
};

static const struct tool_option writer_options[] = {
	{ "format", 0, "pipe|file", "write this format, whatever the output is", .handle = set_format },
	{ "compression-level", 'z', "[=LEVEL]", "compress with zstd, at level 1 to 22; 0 is off", .handle = set_compression },
	{ "compat", 0, NULL, "leave out what perf 6.1 does not know", .flag = &shared.sink.compat },
	{ 0 },
};

static const struct tool_option common_options[] = {
	{ "input", 'i', "FILE", "read FILE instead of stdin", .handle = add_input },
	{ "output", 'o', "FILE", "write FILE instead of stdout", .handle = set_output },
	{ "salvage", 0, NULL, "read past damage, and say what was skipped", .flag = &shared.salvage },
	{ "read-ahead", 0, "SIZE", "hold up to SIZE of a pipe, so that its writer need not wait", .handle = set_read_ahead },
	{ "help", 'h', NULL, "show this help", .flag = &shared.help },
	{ "version", 'V', NULL, "show the version", .flag = &shared.version },
	{ 0 },
};
/* clang-format on */

static size_t gather(const struct tool *tool, const struct tool_option *all[OPTIONS_MAX])
{
	const struct tool_option *lists[] = {
		tool->options,
		tool->reads_symbols ? symbol_options : NULL,
		tool->prints_text && !tool->writes_pieces ? NULL : writer_options,
		common_options,
	};
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (const struct tool_option *option = lists[i]; option && option->name; option++)
			all[count++] = option;
	return count;
}

static int apply(const struct tool_option *option)
{
	if (option->flag)
		*option->flag = true;
	else if (option->handle(optarg))
		return fail("--%s: %s", option->name, error_message());
	return 0;
}

static int reject(int code, const char *word)
{
	if (code == ':')
		return fail("the option '%s' needs an argument", word);
	if (optopt && !starts_with(word, "--"))
		return fail("unknown option '-%c'", optopt);
	return fail(optopt ? "the option '%s' takes no argument"
	                   : "unknown or ambiguous option '%s'",
	            word);
}

static int take_operands(const struct tool *tool, int argc, char **argv)
{
	size_t from_stdin = 0;

	while (optind < argc)
		add_input(argv[optind++]);
	if (!shared.input_count)
		add_input("-");
	for (size_t i = 0; i < shared.input_count; i++)
		from_stdin += !strcmp(shared.inputs[i], "-");
	if (shared.input_count > 1 && !tool->merger && !tool->read_inputs)
		return fail("more than one input; perf-cat merges recordings");
	return from_stdin > 1 ? fail("stdin can be read only once") : 0;
}

int options_parse(const struct tool *tool, int argc, char **argv)
{
	const struct tool_option *all[OPTIONS_MAX];
	struct option longs[OPTIONS_MAX + 1] = { 0 };
	char letters[3 * OPTIONS_MAX + 3] = "-:"; /* operands come in their turn, as code 1 */
	size_t count = gather(tool, all);
	char *end = letters + 2;
	int code;

	for (size_t i = 0; i < count; i++) {
		int takes = !all[i]->argument          ? no_argument
		            : *all[i]->argument == '[' ? optional_argument
		                                       : required_argument;

		longs[i] = (struct option){ all[i]->name, takes, NULL,
			                    all[i]->letter ? all[i]->letter
			                                   : FIRST_LONG_CODE + (int)i };
		if (all[i]->letter) {
			*end++ = all[i]->letter;
			end = mempcpy(end, "::", (size_t)takes);
		}
	}
	while ((code = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		size_t i = 0;

		if (code == 1) {
			add_input(optarg);
			continue;
		}
		while (i < count && longs[i].val != code)
			i++;
		if (i == count ? reject(code, argv[optind - 1]) : apply(all[i]))
			return -1;
	}
	return take_operands(tool, argc, argv);
}

void options_help(const struct tool *tool, struct buffer *text)
{
	const struct tool_option *all[OPTIONS_MAX];
	size_t count = gather(tool, all);

	buffer_printf(text, "Usage: %s [OPTION]... %s\n%s\n\n", tool->name,
	              tool->operands ? tool->operands
	              : tool->merger ? "[RECORDING]..."
	                             : "[RECORDING]",
	              tool->purpose);
	for (size_t i = 0; i < count; i++) {
		const char *argument = all[i]->argument ? all[i]->argument : "";
		size_t start = text->size;

		if (all[i]->letter)
			buffer_printf(text, "  -%c, ", all[i]->letter);
		else
			buffer_add_string(text, "      ");
		buffer_printf(text, "--%s%s%s", all[i]->name,
		              *argument && *argument != '[' ? " " : "", argument);
		buffer_printf(text, "%*s%s\n",
		              (int)(HELP_COLUMN - MIN(text->size - start, HELP_COLUMN - 2)), "",
		              all[i]->help);
	}
	buffer_printf(text, "\nExample:\n  %s\n\nSee %s(1) and perfpipe(7).\n", tool->example,
	              tool->name);
}
