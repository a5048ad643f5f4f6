#include "symbols/symbol_table.h"

#include "base/memory.h"
#include "symbols/demangle.h"

enum { NESTING_MAX = 8, DIGIT_BITS = 11, LAST_SYMBOL_REACH = 4096 };

void symbols_reserve(struct symbols *symbols, size_t more)
{
	if (more <= symbols->capacity - symbols->count)
		return;
	symbols->capacity = symbols->count + more;
	symbols->all = alloc_resize(symbols->all, symbols->capacity, sizeof(*symbols->all));
	expect_to_fill(symbols->all + symbols->count, more * sizeof(*symbols->all));
}

void symbols_add_stub(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                      uint64_t target)
{
	symbols_add(symbols, start, size, name, BINDING_GLOBAL)->is_stub = true;
	if (target)
		*(uint64_t *)table_obtain(&symbols->stub_targets, BYTES_OF(start), sizeof(target)) =
			target;
}

uint64_t symbols_address_of(const struct symbols *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (!strcmp(symbols->all[i].name, name))
			return symbols->all[i].start;
	return 0;
}

static void sort_by_digit(const struct symbol *from, struct symbol *to, size_t count,
                          unsigned shift)
{
	const uint64_t mask = (1u << DIGIT_BITS) - 1;
	size_t next[1 << DIGIT_BITS] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[from[i].start >> shift & mask]++;
	for (size_t digit = 0, total = 0; digit <= mask; digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[next[from[i].start >> shift & mask]++] = from[i];
}

/* A radix sort. It keeps aliases in their order, and is several times as fast as qsort(). */
static void sort_by_start(struct symbols *symbols)
{
	uint64_t differing = 0;
	bool sorted = true;
	struct symbol *spare;

	for (size_t i = 1; i < symbols->count; i++) {
		differing |= symbols->all[i].start ^ symbols->all[0].start;
		sorted &= symbols->all[i].start >= symbols->all[i - 1].start;
	}
	if (sorted)
		return;
	symbols->capacity = symbols->count;
	spare = alloc_resize(NULL, symbols->count, sizeof(*spare));
	expect_to_fill(spare, symbols->count * sizeof(*spare));
	for (unsigned shift = 0; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
		struct symbol *from = symbols->all;

		sort_by_digit(from, spare, symbols->count, shift);
		symbols->all = spare;
		spare = from;
	}
	free(spare);
}

/* A symbol without a size reaches to the next, but the last of a module only a little way. */
static void limit_sizes(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++) {
		struct symbol *symbol = &symbols->all[i];
		const struct symbol *next = i + 1 < symbols->count ? symbol + 1 : NULL;
		uint64_t size = symbol->size;

		if (!symbol->is_unsized)
			continue;
		if (!next || next->module != symbol->module)
			size = MIN(size, -symbol->start % LAST_SYMBOL_REACH + LAST_SYMBOL_REACH);
		symbol->size = (uint32_t)(next ? MIN(size, next->start - symbol->start) : size);
	}
}

void symbols_settle(struct symbols *symbols)
{
	sort_by_start(symbols);
	limit_sizes(symbols);
}

static bool is_better_alias(struct symbols *symbols, const struct symbol *a, const struct symbol *b)
{
	const char *name_a;
	const char *name_b;

	if (!a->size != !b->size)
		return a->size;
	if (a->binding != b->binding)
		return a->binding > b->binding;
	if (!strcmp(a->name, b->name))
		return false;
	name_a = symbols_name(symbols, a);
	name_b = symbols_name(symbols, b);
	if (strspn(name_a, "_") != strspn(name_b, "_"))
		return strspn(name_a, "_") < strspn(name_b, "_");
	return strlen(name_a) > strlen(name_b);
}

static size_t count_starting_by(const struct symbols *symbols, uint64_t address)
{
	return count_up_to(symbols->all, symbols->count, sizeof(struct symbol), address);
}

/*
 * Of the symbols that start where the one before `*end` does. It moves `*end` to the first of them.
 * Aliases are settled on demand, since comparing them means demangling them.
 */
static struct symbol *best_alias(struct symbols *symbols, size_t *end, bool prefer_indirect)
{
	struct symbol *last = &symbols->all[*end - 1];
	struct symbol *best;

	while (*end && symbols->all[*end - 1].start == last->start)
		--*end;
	best = &symbols->all[*end];
	for (struct symbol *alias = best + 1; alias <= last; alias++)
		if (prefer_indirect && alias->is_indirect != best->is_indirect
		            ? alias->is_indirect
		            : is_better_alias(symbols, alias, best))
			best = alias;
	return best;
}

/* The resolver has a name of its own too, but what was called is the indirect function. */
static void name_after_target(struct symbols *symbols, struct symbol *stub)
{
	const uint64_t *target = table_find(&symbols->stub_targets, BYTES_OF(stub->start));
	size_t end = target ? count_starting_by(symbols, *target) : 0;

	if (end && symbols->all[end - 1].start == *target)
		stub->name = best_alias(symbols, &end, true)->name;
}

const struct symbol *symbols_find(struct symbols *symbols, uint64_t address)
{
	size_t end = count_starting_by(symbols, address);

	for (int depth = 0; end && depth < NESTING_MAX; depth++) {
		struct symbol *symbol = best_alias(symbols, &end, false);

		if (address - symbol->start >= symbol->size)
			continue;
		if (symbol->is_stub && !*symbol->name)
			name_after_target(symbols, symbol);
		return *symbol->name ? symbol : NULL;
	}
	return NULL;
}

static const char *shown_name(struct symbols *symbols, const struct symbol *symbol,
                              bool with_parameters)
{
	size_t index = 2 * (size_t)(symbol - symbols->all) + with_parameters;
	char **kept = table_find(&symbols->shown_names, BYTES_OF(index));
	char *shown;

	if (kept)
		return *kept;
	shown = with_parameters ? demangle_with_parameters(symbol->name) : demangle(symbol->name);
	if (symbol->is_stub && *symbol->name)
		replace_string(&shown, format_string("%s@plt", shown ? shown : symbol->name));
	if (!shown)
		return symbol->name;
	kept = table_obtain(&symbols->shown_names, BYTES_OF(index), sizeof(*kept));
	return *kept = shown;
}

const char *symbols_name(struct symbols *symbols, const struct symbol *symbol)
{
	return shown_name(symbols, symbol, false);
}

const char *symbols_signature(struct symbols *symbols, const struct symbol *symbol)
{
	return shown_name(symbols, symbol, true);
}

static void free_shown(void *value)
{
	free(*(char **)value);
}

void symbols_free(struct symbols *symbols)
{
	table_clear(&symbols->shown_names, free_shown);
	table_clear(&symbols->stub_targets, NULL);
	free(symbols->all);
	free(symbols->modules);
	buffer_free(&symbols->text);
	*symbols = (struct symbols){ 0 };
}
