#include "rewrite/names/name_rules.h"

#include "base/memory.h"
#include "base/parse.h"
#include "format/bodies.h"

#include <math.h>
#include <strings.h>

static const struct {
	const char *keyword;
	const char *form;
} kinds[] = {
	[RULE_RENAME] = { "rename", "OLD=NEW" },    [RULE_PREFIX] = { "prefix", "TEXT" },
	[RULE_SUFFIX] = { "suffix", "TEXT" },       [RULE_UNIT] = { "unit", "EVENT=UNIT" },
	[RULE_SCALE] = { "scale", "EVENT=FACTOR" }, [RULE_COMM] = { "comm", "OLD=NEW" },
	[RULE_PATH] = { "path", "OLD=NEW" },
};

char *rule_word(const char *text, size_t length)
{
	char *copy = copy_substring(text, length);
	char *word = trim(copy);

	length = strlen(word);
	if (length >= 2 && strchr("\"'", *word) && strchr(word + 1, *word) == word + length - 1) {
		word++;
		length -= 2;
	}
	replace_string(&copy, copy_substring(word, length));
	return copy;
}

static int parse_factor(struct rule *rule)
{
	char *end;

	rule->factor = strtod(rule->value, &end);
	if (*end || !isfinite(rule->factor) || rule->factor <= 0)
		return fail("'%s' is not a factor above zero, such as 0.001 or 1e-6%s", rule->value,
		            *end == ',' ? "; write a decimal point, and no comma" : "");
	return 0;
}

/* An event's name may hold '=', while a unit or factor does not; a new comm or path may. */
static const char *find_separator(enum rule_kind kind, const char *argument)
{
	if (kind != RULE_COMM && kind != RULE_PATH)
		return strrchr(argument, '=');
	for (; *argument && *argument != '='; argument++)
		argument += kind == RULE_COMM && argument[0] == '\\' && argument[1];
	return *argument ? argument : NULL;
}

int name_rules_add(struct name_rules *rules, enum rule_kind kind, const char *argument)
{
	struct rule *rule = APPEND(rules->all, rules->count);
	const char *separator = find_separator(kind, argument);

	rule->kind = kind;
	if (strlen(argument) > EVENT_NAME_MAX / 4)
		return fail("a rule is longer than %d bytes, which is the limit",
		            EVENT_NAME_MAX / 4);
	if (kind == RULE_PREFIX || kind == RULE_SUFFIX) {
		rule->value = copy_string(argument);
		return 0;
	}
	if (separator) {
		rule->subject = rule_word(argument, (size_t)(separator - argument));
		rule->value = rule_word(separator + 1, SIZE_MAX);
	}
	if (!separator || !*rule->subject ||
	    (!*rule->value && kind != RULE_UNIT && kind != RULE_PATH))
		return fail("%s needs %s, not '%s'", kinds[kind].keyword, kinds[kind].form,
		            argument);
	if (kind == RULE_RENAME)
		replace_string(&rule->subject, copy_string(argument));
	return kind == RULE_SCALE ? parse_factor(rule) : 0;
}

/* #2=name is a rule for the third event. */
static bool is_comment(const char *line)
{
	size_t digits = *line == '#' ? strspn(line + 1, "0123456789") : 0;

	return *line == '#' &&
	       !(digits && line[1 + digits + strspn(line + 1 + digits, " \t")] == '=');
}

static int add_line(void *rules, char *line)
{
	bool dashes = starts_with(line, "--");
	const char *keyword = line + (dashes ? 2 : 0);
	size_t length = strcspn(keyword, dashes ? " \t=" : " \t");

	if (is_comment(line))
		return 0;
	for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
		if (length == strlen(kinds[kind].keyword) &&
		    !strncasecmp(keyword, kinds[kind].keyword, length)) {
			char *argument =
				rule_word(keyword + length + (keyword[length] == '='), SIZE_MAX);
			int status = name_rules_add(rules, (enum rule_kind)kind, argument);

			free(argument);
			return status;
		}
	}
	if (dashes || !strchr(line, '='))
		return fail("'%s' is not a rule; one starts with rename, prefix, suffix, unit, "
		            "scale, comm or path",
		            line);
	return name_rules_add(rules, RULE_RENAME, line);
}

int name_rules_read(struct name_rules *rules, const char *path)
{
	return for_each_line(path, add_line, rules);
}

void name_rules_free(struct name_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++) {
		free(rules->all[i].subject);
		free(rules->all[i].value);
	}
	free(rules->all);
}
