/* The rules of perf-annotate-names, from its command line or a file. */
#pragma once

#include "base/bytes.h"

/* In the order in which they apply. */
enum rule_kind {
	RULE_RENAME,
	RULE_UNIT,
	RULE_SCALE,
	RULE_PREFIX,
	RULE_SUFFIX,
	RULE_COMM,
	RULE_PATH
};

/* For RULE_RENAME only the events can tell where OLD ends, so all of it is in `subject`. */
struct rule {
	enum rule_kind kind;
	char *subject;
	char *value;
	double factor;
	bool used;
};

struct name_rules {
	struct rule *all;
	size_t count;
};

int name_rules_add(struct name_rules *rules, enum rule_kind kind, const char *argument);
int name_rules_read(struct name_rules *rules, const char *path);
void name_rules_free(struct name_rules *rules);

/* Trimmed, and without the quotes that may keep its spaces. The caller frees it. */
char *rule_word(const char *text, size_t length);
