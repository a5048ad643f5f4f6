#include "query/set.h"

#include "base/memory.h"
#include "symbols/demangle.h"

#include <fnmatch.h>

void set_add_range(struct set *set, __int128 first, __int128 last)
{
	if (first <= last)
		*APPEND(set->ranges, set->range_count) = (struct range){ first, last };
}

void set_remove_from(struct set *set, __int128 first)
{
	while (set->range_count && set->ranges[set->range_count - 1].first >= first)
		set->range_count--;
	if (set->range_count && set->ranges[set->range_count - 1].last >= first)
		set->ranges[set->range_count - 1].last = first - 1;
}

void set_add_name(struct set *set, const char *name)
{
	table_intern(&set->names, bytes_of_string(name));
}

static bool is_glob(const char *pattern)
{
	const char *closing = strchr(pattern, ']');

	return strpbrk(pattern, "*?\\") ||
	       (strchr(pattern, '[') && !(*pattern == '[' && closing && !closing[1]));
}

bool pattern_matches(const char *pattern, const char *text)
{
	return !strcmp(pattern, text) || (is_glob(pattern) && !fnmatch(pattern, text, 0));
}

void set_add_pattern(struct set *set, const char *pattern)
{
	set_add_name(set, pattern);
	if (is_glob(pattern))
		*APPEND(set->globs, set->glob_count) = copy_string(pattern);
}

void set_add_all(struct set *set, const struct set *more)
{
	for (size_t i = 0; i < more->range_count; i++)
		set_add_range(set, more->ranges[i].first, more->ranges[i].last);
	TABLE_FOR_EACH(void, name, &more->names)
		table_intern(&set->names, table_key(name));
	for (size_t i = 0; i < more->glob_count; i++)
		*APPEND(set->globs, set->glob_count) = copy_string(more->globs[i]);
}

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->first, ((const struct range *)b)->first);
}

void set_prepare(struct set *set)
{
	size_t kept = 0;

	sort_array(set->ranges, set->range_count, sizeof(struct range), compare_ranges);
	for (size_t i = 0; i < set->range_count; i++) {
		if (kept && set->ranges[i].first - 1 <= set->ranges[kept - 1].last)
			set->ranges[kept - 1].last =
				MAX(set->ranges[kept - 1].last, set->ranges[i].last);
		else
			set->ranges[kept++] = set->ranges[i];
	}
	set->range_count = kept;
	free(set->memo);
	set->memo =
		set->names.entries ? alloc_zeroed(1 << SET_MEMO_BITS, sizeof(*set->memo)) : NULL;
}

void set_free(struct set *set)
{
	for (size_t i = 0; i < set->glob_count; i++)
		free(set->globs[i]);
	free(set->globs);
	free(set->ranges);
	free(set->memo);
	table_clear(&set->names, NULL);
	buffer_free(&set->text);
}

static bool has_text(struct set *set, struct bytes text)
{
	if (table_find(&set->names, text))
		return true;
	buffer_set(&set->text, text);
	for (size_t i = 0; i < set->glob_count; i++)
		if (!fnmatch(set->globs[i], buffer_string(&set->text), 0))
			return true;
	return false;
}

/* Globs are left out, since they can say for themselves what may follow the name. */
static bool has_short_name(struct set *set, const struct value *function)
{
	set->text.size = 0;
	add_short_name(&set->text, (const char *)function->text.data);
	return table_find(&set->names, buffer_bytes(&set->text));
}

bool set_has_slowly(struct set *set, const struct value *value)
{
	uint64_t *memo;

	if (is_integer_type(value->type))
		return set_has_number(set, value->integer);
	if (value->type == VALUE_REAL)
		return value->real > -1e30 && value->real < 1e30 &&
		       (double)(__int128)value->real == value->real &&
		       set_has_number(set, (__int128)value->real);
	if (value->type != VALUE_TEXT || !set->memo)
		return false;
	memo = set_memo(set, value->identity);
	*memo = value->identity << 1 |
	        (has_text(set, value->text) ||
	         (value->alias && has_text(set, bytes_of_string(value->alias))) ||
	         (value->is_function && has_short_name(set, value)));
	return *memo & 1;
}
