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

/* V8 starts a function's name with one of these, and then marks how far it was optimized. */
static const char *const v8_kinds[] = {
	"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"
};
static const char v8_tiers[] = "~^+*'";

static const char *const words_for_unknown[] = { "", "??", "<unknown>", "(unknown)" };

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

/* Cuts off ":LINE" or ":LINE:COLUMN". */
static bool cut_line(struct bytes *name)
{
	bool found = false;

	for (struct bytes rest = *name;
	     cut_number(&rest, ":", isdigit, 1) && rest.data[rest.size - 1] != ':'; found = true)
		*name = rest;
	return found;
}

/* Where what follows the last of these characters starts, or 0. */
static size_t after_last(struct bytes name, const char *characters)
{
	while (name.size && !strchr(characters, name.data[name.size - 1]))
		name.size--;
	return name.size;
}

/* Where an absolute path starts, as in "py::f:/srv/a.py" or "f (/srv/a.py". Or the size. */
static size_t find_absolute_path(struct bytes name)
{
	for (size_t at = 1; at + 1 < name.size; at++)
		if (name.data[at] == '/' && strchr(" :(", name.data[at - 1]) &&
		    name.data[at + 1] != ' ')
			return at;
	return name.size;
}

/* Adds it without the directories and the line of a script. Only a line tells a relative path. */
static void add_without_place(struct buffer *name, struct bytes frame)
{
	bool bracketed = cut_text(&frame, ")");
	bool has_line = cut_line(&frame);
	size_t path = find_absolute_path(frame);

	if (path == frame.size && has_line && after_last(frame, " ("))
		path = after_last(frame, " (");
	add_folded_name(name, bytes_at(frame.data, path));
	add_folded_name(name, bytes_from(frame, MAX(path, after_last(frame, "/"))));
	if (bracketed)
		buffer_add_char(name, ')');
}

static bool cut_v8_prefix(struct bytes *name)
{
	for (size_t i = 0; i < COUNT_OF(v8_kinds); i++) {
		size_t at = strlen(v8_kinds[i]);

		/* With a second colon it is a C++ scope. */
		if (at >= name->size || !bytes_start_with(*name, bytes_of_string(v8_kinds[i])) ||
		    name->data[at] == ':')
			continue;
		while (at < name->size && strchr(v8_tiers, name->data[at]))
			at++;
		*name = bytes_from(*name, at);
		return true;
	}
	return false;
}

static bool says_nothing(struct bytes name)
{
	size_t at = 2;

	for (size_t i = 0; i < COUNT_OF(words_for_unknown); i++)
		if (bytes_equal(name, bytes_of_string(words_for_unknown[i])))
			return true;
	if (!bytes_start_with(name, bytes_of_string("0x")))
		return false;
	while (at < name.size && isxdigit(name.data[at]))
		at++;
	return at == name.size;
}

static bool is_binary(struct bytes name)
{
	if (after_last(name, " "))
		return false;
	if (name.data[0] == '/' && memmem(name.data, name.size, "bin/", strlen("bin/")) &&
	    after_last(name, ".") <= after_last(name, "/"))
		return true;
	while (cut_number(&name, ".", isdigit, 1))
		;
	return cut_text(&name, ".so");
}

/* The binary, if that is all a frame tells: "app`0x1f", "app!0x1f", "0x1f (app)" or "/lib/a.so". */
static struct bytes mere_binary(struct bytes frame)
{
	size_t function = after_last(frame, "`!");
	size_t binary = after_last(frame, "(");

	if (function > 1 && function < frame.size && says_nothing(bytes_from(frame, function)))
		return bytes_at(frame.data, function - 1);
	if (binary > 2 && says_nothing(bytes_at(frame.data, binary - 2)) && cut_text(&frame, ")"))
		return bytes_from(frame, binary);
	return bytes_at(frame.data, is_binary(frame) ? frame.size : 0);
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
	struct bytes binary;

	while (cut_suffix(&frame))
		;
	cut_symbol_version(&frame);
	if (says_nothing(frame))
		frame = bytes_of_string(unknown_name);
	binary = mere_binary(frame);
	name->size = 0;
	if (binary.size) {
		buffer_add_char(name, '[');
		add_folded_name(name, bytes_from(binary, after_last(binary, "/")));
		buffer_add_char(name, ']');
		return;
	}
	if (cut_v8_prefix(&frame))
		buffer_add_string(name, v8_kinds[0]);
	add_without_place(name, frame);
	join_final_number(name);
}

bool is_unnamed(const char *name)
{
	/* The vdso is a few small functions, and has no symbols for most of their code. */
	return *name == '[' && name[strlen(name) - 1] == ']' && strcmp(name, "[vdso]") != 0;
}
