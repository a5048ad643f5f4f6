#include "report/compare/function_names.h"

#include "base/memory.h"
#include "profile/stacks.h"
#include "symbols/demangle.h"

#include <ctype.h>

enum { RUST_HASH_DIGITS = 16 };

/* gcc and clang put these after a dot, for a copy or a part of a function. Numbers may follow. */
static const char *const clone_words[] = {
	".cold",   ".constprop", ".isra",        ".part",  ".lto_priv", ".localalias", ".llvm",
	".__uniq", ".__part",    ".specialized", ".clone", ".argelim",  ".argprom",    ".lto",
};

/* What profilers add for flamegraph.pl's colours. */
static const char *const annotations[] = { "_[k]", "_[i]", "_[j]", "_[w]", "_[0]", "_[1]" };

/* Cuts the text off the end, if it is there and is not all. */
static bool cut_text(struct bytes *name, const char *text)
{
	size_t size = strlen(text);

	if (size >= name->size || memcmp(name->data + name->size - size, text, size) != 0)
		return false;
	name->size -= size;
	return true;
}

static bool cut_any(struct bytes *name, const char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (cut_text(name, texts[i]))
			return true;
	return false;
}

/* Cuts off the prefix together with at least `least` digits that follow it. */
static bool cut_number(struct bytes *name, const char *prefix, int (*is_digit)(int), size_t least)
{
	struct bytes rest = *name;

	while (rest.size && is_digit(rest.data[rest.size - 1]))
		rest.size--;
	if (name->size - rest.size < least || !cut_text(&rest, prefix))
		return false;
	*name = rest;
	return true;
}

/* As a symbol spells it, or as a demangler does: "f.part.0", "f() [clone .part.0]", "f (.llvm.7)".
 */
static bool cut_clone(struct bytes *name)
{
	struct bytes rest = *name;
	const char *opening = cut_text(&rest, "]") ? " [clone " : cut_text(&rest, ")") ? " (" : "";
	bool found = false;

	for (struct bytes word = rest;; rest = word, found = true) {
		while (cut_number(&word, ".", isdigit, 1))
			;
		if (!cut_any(&word, clone_words, COUNT_OF(clone_words)))
			break;
	}
	if (!found || !cut_text(&rest, opening))
		return false;
	*name = rest;
	return true;
}

static bool cut_suffix(struct bytes *name)
{
	return cut_any(name, annotations, COUNT_OF(annotations)) || cut_clone(name) ||
	       cut_number(name, "+0x", isxdigit, 1) ||
	       cut_number(name, "::h", isxdigit, RUST_HASH_DIGITS);
}

/* Where an absolute path starts, as in "py::f:/srv/a.py" or "f (/srv/a.py:7)". Or the size. */
static size_t find_path(struct bytes name)
{
	for (size_t at = 1; at + 1 < name.size; at++)
		if (name.data[at] == '/' && strchr(" :(", name.data[at - 1]) &&
		    name.data[at + 1] != ' ')
			return at;
	return name.size;
}

/* Adds the file's own name, without the line and column that may follow it. */
static void add_script(struct buffer *name, struct bytes path)
{
	const uint8_t *slash = memrchr(path.data, '/', path.size);
	bool bracketed = cut_text(&path, ")");

	while (cut_number(&path, ":", isdigit, 1))
		;
	add_folded_name(name, bytes_from(path, (size_t)(slash + 1 - path.data)));
	if (bracketed)
		buffer_add_char(name, ')');
}

static bool is_address(struct bytes name)
{
	size_t at = 2;

	if (!bytes_start_with(name, bytes_of_string("0x")))
		return false;
	while (at < name.size && isxdigit(name.data[at]))
		at++;
	return at == name.size;
}

/* perf-fold does this to the last frame only, which must not part a function from itself. */
static void join_final_number(struct buffer *name)
{
	size_t end = name->size;

	while (end && (isdigit(name->data[end - 1]) || name->data[end - 1] == '.'))
		end--;
	if (end && name->data[end - 1] == ' ')
		name->data[end - 1] = '_';
}

void set_function_name(struct buffer *name, struct bytes frame)
{
	size_t path;

	while (cut_suffix(&frame))
		;
	cut_symbol_version(&frame);
	if (!frame.size || is_address(frame))
		frame = bytes_of_string(unknown_name);
	path = find_path(frame);
	name->size = 0;
	add_folded_name(name, bytes_at(frame.data, path));
	if (path < frame.size)
		add_script(name, bytes_from(frame, path));
	join_final_number(name);
}

bool is_unnamed(const char *name)
{
	/* The vdso is a few small functions, and has no symbols for most of their code. */
	return *name == '[' && name[strlen(name) - 1] == ']' && strcmp(name, "[vdso]") != 0;
}
