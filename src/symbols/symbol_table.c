#include "symbols/symbol_table.h"

#include "base/memory.h"
#include "symbols/demangle.h"

#include <ctype.h>

enum { PAGE_SIZE = 4096, NESTING_MAX = 8 };

struct symbol *symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                           enum binding binding)
{
	struct symbol *symbol = APPEND(symbols->all, symbols->count);

	*symbol = (struct symbol){
		.start = start,
		.end = start + size,
		.name = name,
		.arrival = (uint32_t)symbols->count,
		.binding = (uint8_t)binding,
	};
	return symbol;
}

uint64_t symbols_address_of(const struct symbols *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (!strcmp(symbols->all[i].name, name))
			return symbols->all[i].start;
	return 0;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->arrival, b->arrival);
}

static bool is_sorted(const struct symbols *symbols)
{
	for (size_t i = 1; i < symbols->count; i++)
		if (symbols->all[i].start < symbols->all[i - 1].start)
			return false;
	return true;
}

static bool same_module(const struct symbol *a, const struct symbol *b)
{
	return a->module && b->module ? !strcmp(a->module, b->module) : a->module == b->module;
}

/* A symbol without a size reaches to the next. */
static void complete_sizes(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++) {
		struct symbol *symbol = &symbols->all[i];
		const struct symbol *next = i + 1 < symbols->count ? symbol + 1 : NULL;

		if (symbol->end != symbol->start)
			continue;
		symbol->end = align_up(symbol->start, PAGE_SIZE) + PAGE_SIZE;
		if (next && (same_module(symbol, next) || next->start < symbol->end))
			symbol->end = next->start;
	}
}

static bool is_better_alias(struct symbol *a, struct symbol *b)
{
	size_t underscores_a;
	size_t underscores_b;

	if ((a->end > a->start) != (b->end > b->start))
		return a->end > a->start;
	if (a->binding != b->binding)
		return a->binding > b->binding;
	if (!strcmp(a->name, b->name))
		return false;
	underscores_a = strspn(symbol_name(a), "_");
	underscores_b = strspn(symbol_name(b), "_");
	if (underscores_a != underscores_b)
		return underscores_a < underscores_b;
	return strlen(symbol_name(a)) > strlen(symbol_name(b));
}

void symbols_settle(struct symbols *symbols)
{
	if (!is_sorted(symbols))
		sort_array(symbols->all, symbols->count, sizeof(struct symbol), compare_symbols);
	complete_sizes(symbols);
}

/* Aliases are settled on demand, since comparing them means demangling them. */
static struct symbol *best_alias(const struct symbols *symbols, struct symbol *last)
{
	struct symbol *best = last;

	while (best > symbols->all && best[-1].start == last->start)
		best--;
	for (struct symbol *alias = best + 1; alias <= last; alias++)
		if (is_better_alias(alias, best))
			best = alias;
	return best;
}

static struct symbol *find(const struct symbols *symbols, uint64_t address)
{
	size_t low = count_up_to(symbols->all, symbols->count, sizeof(struct symbol), address);

	for (size_t back = 1; back <= MIN(low, NESTING_MAX); back++) {
		struct symbol *candidate = &symbols->all[low - back];

		if (back > 1 && candidate->start == candidate[1].start)
			continue;
		candidate = best_alias(symbols, candidate);
		if (address < candidate->end)
			return candidate;
	}
	return NULL;
}

struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	struct symbol *symbol = find(symbols, address);
	const struct symbol *target =
		symbol && symbol->target ? find(symbols, symbol->target) : NULL;

	if (target)
		symbol->name = target->name;
	return symbol;
}

const char *symbol_name(struct symbol *symbol)
{
	const char *name = symbol->name;

	if (symbol->shown)
		return symbol->shown;
	symbol->shown = demangle(name);
	if (symbol->is_stub)
		replace_string(&symbol->shown,
		               format_string("%s@plt", symbol->shown ? symbol->shown : name));
	return symbol->shown ? symbol->shown : name;
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		free(symbols->all[i].shown);
	free(symbols->all);
	buffer_free(&symbols->text);
	*symbols = (struct symbols){ 0 };
}

/* Ends the next line in place. NULL when there is none. */
static char *take_line(char **rest)
{
	char *line = strsep(rest, "\n");
	size_t length = line ? strlen(line) : 0;

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	return line;
}

static char *text_of(struct symbols *symbols)
{
	char *text = buffer_string(&symbols->text);

	return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

/* ADDRESS TYPE NAME, and a tab and [MODULE]. */
void symbols_parse_kallsyms(struct symbols *symbols)
{
	for (char *rest = text_of(symbols), *line; (line = take_line(&rest));) {
		uint64_t address = strtoull(line, &line, 16);
		char type;

		line += strspn(line, " \t");
		type = *line;
		if (!address || !type || !strchr("TtWwDdBb", type) ||
		    !isblank((unsigned char)line[1]))
			continue;
		line += 1 + strspn(line + 1, " \t");
		if (*line != '$') {
			enum binding binding = type == 'W'     ? BINDING_WEAK
			                       : isupper(type) ? BINDING_GLOBAL
			                                       : BINDING_LOCAL;
			struct symbol *symbol =
				symbols_add(symbols, address, 0, strsep(&line, " \t"), binding);

			symbol->module = line ? line + strspn(line, " \t") : NULL;
		}
	}
}

/* START SIZE NAME, in hexadecimal. */
void symbols_parse_generated_code(struct symbols *symbols)
{
	for (char *rest = text_of(symbols), *line; (line = take_line(&rest));) {
		uint64_t start = strtoull(line, &line, 16);
		uint64_t size = strtoull(line, &line, 16);

		line += strspn(line, " \t");
		if (size && *line)
			symbols_add(symbols, start, size, line, BINDING_GLOBAL);
	}
}
