#include "symbols/demangle.h"

#include "base/memory.h"

#include <ctype.h>
#ifdef HAVE_DEMANGLE_H
#include <demangle.h>
#else
#include <libiberty/demangle.h>
#endif

enum { MANGLED_MAX = 8192 };

/* camlShop__total_81 is Shop.total_81, and $ and two hexadecimal digits are one byte. */
static char *demangle_ocaml(const char *rest)
{
	struct buffer text = { 0 };

	while (*rest) {
		if (starts_with(rest, "__")) {
			buffer_add_char(&text, '.');
			rest += 2;
		} else if (*rest == '$' && isxdigit((unsigned char)rest[1]) &&
		           isxdigit((unsigned char)rest[2])) {
			buffer_add_char(&text,
			                (char)strtoul((char[]){ rest[1], rest[2], 0 }, NULL, 16));
			rest += 3;
		} else {
			buffer_add_char(&text, *rest++);
		}
	}
	return buffer_string(&text);
}

static char *demangle_as(const char *name, int options)
{
	if (starts_with(name, "caml") && isupper((unsigned char)name[strlen("caml")]))
		return demangle_ocaml(name + strlen("caml"));
	return name[0] == '_' && strlen(name) < MANGLED_MAX ? cplus_demangle(name, options) : NULL;
}

char *demangle(const char *name)
{
	return demangle_as(name, DMGL_NO_OPTS);
}

char *demangle_with_parameters(const char *name)
{
	return demangle_as(name, DMGL_PARAMS | DMGL_ANSI);
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

/* The length of a word like "operator<<" or "operator()", whose brackets are no list; or 0. */
static size_t operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "()", "<=>", "<<=", ">>=", "->*", "<<",
		                             ">>", "<=",  ">=",  "->",  "<",   ">" };
	const size_t length = strlen("operator");

	if (*at != 'o' || !starts_with(at, "operator") || (at > name && is_in_word(at[-1])))
		return 0;
	for (size_t i = 0; i < sizeof(signs) / sizeof(*signs); i++)
		if (starts_with(at + length, signs[i]))
			return length + strlen(signs[i]);
	return strspn(at + length, "+-*/%^&|~!=,[]") + length;
}

/* Just past the bracket that closes the one at `at`, or NULL. */
static const char *end_of_list(const char *name, const char *at)
{
	size_t angles = 0;
	size_t parentheses = 0;

	do {
		size_t skipped = starts_with(at, "->") ? 2 : operator_length(name, at);

		if (*at == '(' || *at == ')')
			parentheses += *at == '(' ? 1 : -(size_t)1;
		else if (!parentheses && (*at == '<' || *at == '>')) /* or else it may compare */
			angles += *at == '<' ? 1 : -(size_t)1;
		if (!*at)
			return NULL;
		at += skipped ? skipped : 1;
	} while (angles || parentheses);
	return at;
}

/* Rust writes `f::<T>`, but `<impl T>` in the same place is a part of the path. */
static bool is_rust_list(const char *at)
{
	return starts_with(at, "::<") && !starts_with(at, "::<impl ");
}

bool cut_symbol_version(struct bytes *name)
{
	size_t size = name->size;

	while (size && (isalnum(name->data[size - 1]) || name->data[size - 1] == '_' ||
	                name->data[size - 1] == '.'))
		size--;
	if (size < 2 || size == name->size || !isupper(name->data[size]) ||
	    name->data[size - 1] != '@')
		return false;
	name->size = size - (size > 2 && name->data[size - 2] == '@' ? 2 : 1);
	return true;
}

static void add_without_lists(struct buffer *text, const char *name)
{
	/* A bracket after anything else is part of a name: (anonymous namespace), <T as Trait>. */
	bool after_word = false;

	for (const char *at = name; *at;) {
		size_t length = operator_length(name, at);
		const char *list = is_rust_list(at) ? at + 2 : at + starts_with(at, " <");
		const char *end;

		if (!after_word || (*list != '<' && *list != '(') ||
		    (*at == ' ' && at[-1] != '<')) {
			after_word = length || is_in_word(*at) || *at == ']' || *at == '}';
			buffer_add(text, bytes_at(at, length ? length : 1));
			at += length ? length : 1;
			continue;
		}
		end = end_of_list(name, list);
		/* Python's own names look like py::<module>:FILE. */
		if (!end || (end[0] == ':' && end[1] != ':')) {
			buffer_add_string(text, at);
			return;
		}
		at = end + (starts_with(end, " const::") ? strlen(" const") : 0);
	}
}

void add_short_name(struct buffer *text, const char *name)
{
	size_t start = text->size;
	struct bytes added;

	add_without_lists(text, name);
	added = bytes_from(buffer_bytes(text), start);
	if (cut_symbol_version(&added))
		text->size = start + added.size;
}
