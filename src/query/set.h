/* Numbers and names to test a value against. Zeroed, it is empty. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "query/value.h"

struct range {
	__int128 first;
	__int128 last;
};

enum { SET_MEMO_BITS = 12 };

struct set {
	struct range *ranges;
	size_t range_count;
	struct table names;
	char **globs;
	size_t glob_count;
	struct buffer text;
	/* Recent answers: a text's identity times two, plus one if it is a member. */
	uint64_t *memo;
};

void set_add_range(struct set *set, __int128 first, __int128 last);
void set_add_name(struct set *set, const char *name);

void set_add_all(struct set *set, const struct set *more);

/* Removes the numbers from `first` up. The set must be prepared. */
void set_remove_from(struct set *set, __int128 first);

/* A name, or a glob if it has wildcards. One like [vdso] is only a name. */
void set_add_pattern(struct set *set, const char *pattern);

/* Call before testing, and again when identities may have changed. */
void set_prepare(struct set *set);
void set_free(struct set *set);

static inline bool set_has_number(const struct set *set, __int128 number)
{
	const struct range *range = set->ranges;

	for (size_t count = set->range_count; count > 1; count -= count / 2)
		range += range[count / 2].first <= number ? count / 2 : 0;
	return set->range_count && number >= range->first && number <= range->last;
}

static inline uint64_t *set_memo(const struct set *set, uint64_t identity)
{
	return &set->memo[hash_word(identity) >> (64 - SET_MEMO_BITS)];
}

/* Works the answer out, and keeps it in the memo if the value is a text. */
bool set_has_slowly(struct set *set, const struct value *value);

static inline bool set_has(struct set *set, const struct value *value)
{
	if (value->type == VALUE_TEXT && value->identity && set->memo &&
	    *set_memo(set, value->identity) >> 1 == value->identity)
		return *set_memo(set, value->identity) & 1;
	return set_has_slowly(set, value);
}

bool pattern_matches(const char *pattern, const char *text);
