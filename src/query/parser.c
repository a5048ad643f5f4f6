#include "query/parser.h"

#include "base/date.h"
#include "base/memory.h"
#include "base/parse.h"

#include <ctype.h>
#include <errno.h>

enum level { LEVEL_OR, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };

/* A longer spelling stands before one that it starts with. */
static const struct binary_operator {
	const char *spelling;
	enum level level;
	enum operation operation;
} operators[] = {
	{ "||", LEVEL_OR, OP_OR },
	{ "&&", LEVEL_AND, OP_AND },
	{ "<<", LEVEL_PRODUCT, OP_SHIFT_LEFT },
	{ ">>", LEVEL_PRODUCT, OP_SHIFT_RIGHT },
	{ "==", LEVEL_COMPARISON, OP_EQUAL },
	{ "!=", LEVEL_COMPARISON, OP_UNEQUAL },
	{ "<=", LEVEL_COMPARISON, OP_AT_MOST },
	{ ">=", LEVEL_COMPARISON, OP_AT_LEAST },
	{ "<", LEVEL_COMPARISON, OP_LESS },
	{ ">", LEVEL_COMPARISON, OP_GREATER },
	{ "~", LEVEL_COMPARISON, OP_IN },
	{ "!~", LEVEL_COMPARISON, OP_NOT_IN },
	{ "in", LEVEL_COMPARISON, OP_IN },
	{ "has", LEVEL_COMPARISON, OP_HAS },
	{ "+", LEVEL_SUM, OP_ADD },
	{ "-", LEVEL_SUM, OP_SUBTRACT },
	{ "|", LEVEL_SUM, OP_BIT_OR },
	{ "^", LEVEL_SUM, OP_BIT_XOR },
	{ "*", LEVEL_PRODUCT, OP_MULTIPLY },
	{ "/", LEVEL_PRODUCT, OP_DIVIDE },
	{ "%", LEVEL_PRODUCT, OP_REMAINDER },
	{ "&", LEVEL_PRODUCT, OP_BIT_AND },
};

struct parser {
	const char *text;
	const char *at;
	size_t nesting;
};

static struct node *parse_level(struct parser *parser, enum level level);

static struct node *reject(struct parser *parser, struct node *so_far, const char *problem)
{
	error_set("at position %zu: %s", (size_t)(parser->at - parser->text) + 1, problem);
	node_free(so_far);
	return NULL;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
		length++;
	return length;
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool accept(struct parser *parser, char wanted)
{
	if (peek(parser) != wanted)
		return false;
	parser->at++;
	return true;
}

static struct node *constant(struct value value)
{
	struct node *node = node_new(OP_CONSTANT, NULL, NULL);

	node->constant = value;
	return node;
}

/* A backslash escapes the quote or a backslash. Any other one is kept, since globs use it. */
static struct node *parse_string(struct parser *parser)
{
	const char *at = parser->at + 1;
	struct buffer text = { 0 };

	for (; *at && *at != *parser->at; at++) {
		at += *at == '\\' && (at[1] == *parser->at || at[1] == '\\');
		buffer_add_char(&text, *at);
	}
	if (!*at) {
		buffer_free(&text);
		return reject(parser, NULL, "this string has no closing quote");
	}
	parser->at = at + 1;
	return constant((struct value){ .type = VALUE_TEXT,
	                                .text = bytes_of_string(buffer_string(&text)) });
}

static struct node *parse_number(struct parser *parser)
{
	const char *start = parser->at;
	const char *suffix = start + strspn(start, "0123456789.");
	uint64_t unit = time_unit(bytes_at(suffix, word_length(suffix)));
	bool hexadecimal = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
	struct value value = { .type = VALUE_INTEGER };
	uint64_t number = 0;
	char *end = (char *)start;

	errno = 0;
	if (unit) {
		if (scan_scaled(&start, unit, &number) && start == suffix)
			end = (char *)suffix + word_length(suffix);
	} else {
		number = strtoull(start, &end, hexadecimal ? 16 : 10);
	}
	value.integer = number;
	if (!unit && !hexadecimal && (*end == '.' || tolower((unsigned char)*end) == 'e')) {
		errno = 0;
		value = (struct value){ .type = VALUE_REAL, .real = strtod(start, &end) };
	}
	if (errno)
		return reject(parser, NULL, "this number does not fit in 64 bits");
	if (word_length(end) || end == parser->at)
		return reject(parser, NULL,
		              "this is not a number, nor a time in ns, us, ms, s, m or h");
	parser->at = end;
	return constant(value);
}

static struct node *parse_field(struct parser *parser)
{
	size_t length = word_length(parser->at);
	struct node *node = node_new(OP_FIELD, NULL, NULL);

	if (parser->at[length] == '[') {
		length += strcspn(parser->at + length, "]");
		length += parser->at[length] == ']';
	}
	if (column_init(&node->column, bytes_at(parser->at, length)))
		return reject(parser, node, error_message());
	parser->at += length;
	return node;
}

static struct node *parse_prefixed(struct parser *parser, enum operation operation)
{
	size_t position = (size_t)(parser->at - parser->text) - 1;
	struct node *node = parse_level(parser, LEVEL_UNARY);

	if (node && operation == OP_NEGATE && node->constant.type == VALUE_INTEGER) {
		node->constant.integer = -node->constant.integer;
	} else if (node) {
		node = node_new(operation, node, NULL);
		node->position = position;
	}
	return node;
}

static struct node *parse_operand(struct parser *parser)
{
	char first = peek(parser);
	struct node *node;

	if (accept(parser, '!') || accept(parser, '-'))
		return parse_prefixed(parser, first == '!' ? OP_NOT : OP_NEGATE);
	if (first == '"' || first == '\'')
		return parse_string(parser);
	if (isdigit((unsigned char)first) || first == '.')
		return parse_number(parser);
	if (word_length(parser->at))
		return parse_field(parser);
	if (!accept(parser, '('))
		return reject(parser, NULL, "expected a field, a number, a string or '('");
	node = parse_level(parser, LEVEL_OR);
	return !node || accept(parser, ')') ? node : reject(parser, node, "expected ')'");
}

/* Beside `realtime`, a string is a date. */
static int read_as_date(const struct node *beside, struct node *node)
{
	uint64_t date;

	if (beside->column.type != VALUE_DATE || node->constant.type != VALUE_TEXT)
		return 0;
	if (parse_date((const char *)node->constant.text.data, &date))
		return -1;
	free((void *)node->constant.text.data);
	node->constant = (struct value){ .type = VALUE_INTEGER, .integer = date };
	return 0;
}

static bool parse_member(struct parser *parser, struct node *test, bool globs)
{
	const char *start = parser->at + strspn(parser->at, " ");
	struct node *member = parse_level(parser, LEVEL_UNARY);

	if (!member)
		return false;
	if (member->constant.type == VALUE_INTEGER) {
		set_add_range(&test->set, member->constant.integer, member->constant.integer);
	} else if (member->constant.type == VALUE_TEXT) {
		(globs ? set_add_pattern : set_add_name)(&test->set,
		                                         (const char *)member->constant.text.data);
	} else {
		parser->at = start;
		return reject(parser, member, "expected a whole number, or a string in quotes");
	}
	node_free(member);
	return true;
}

static struct node *parse_members(struct parser *parser, struct node *test, bool is_in)
{
	bool listed = accept(parser, '(');

	if (is_in && !listed)
		return reject(parser, test, "expected '(' after `in`");
	do {
		if (!parse_member(parser, test, !is_in)) {
			node_free(test);
			return NULL;
		}
	} while (listed && accept(parser, ','));
	return !listed || accept(parser, ')') ? test : reject(parser, test, "expected ',' or ')'");
}

/* A test against a set is the fast one, so a comparison with a constant becomes that. */
static void turn_into_set(struct node *node)
{
	const __int128 far = (__int128)1 << 100;
	const struct value *constant = &node->right->constant;
	enum operation operation = node->operation;
	__int128 number = constant->integer;

	if (operation < OP_EQUAL || operation > OP_AT_LEAST || node->left->operation != OP_FIELD)
		return;
	if (constant->type == VALUE_TEXT && operation <= OP_UNEQUAL)
		set_add_name(&node->set, (const char *)constant->text.data);
	else if (constant->type == VALUE_INTEGER && is_integer_type(node->left->column.type))
		set_add_range(&node->set,
		              operation == OP_LESS || operation == OP_AT_MOST
		                      ? -far
		                      : number + (operation == OP_GREATER),
		              operation >= OP_GREATER ? far : number - (operation == OP_LESS));
	else
		return;
	node->operation = operation == OP_UNEQUAL ? OP_NOT_IN : OP_IN;
	node_free(node->right);
	node->right = NULL;
}

/* Whether one look in the union of their sets does for both of these tests. */
static bool can_unite(enum operation joint, const struct node *a, const struct node *b)
{
	bool suits = joint == OP_OR ? b->operation == OP_IN || b->operation == OP_HAS
	                            : joint == OP_AND && b->operation == OP_NOT_IN;

	return suits && a->operation == b->operation && a->left->column.name &&
	       b->left->column.name && !strcmp(a->left->column.name, b->left->column.name) &&
	       !a->set.range_count == !b->set.range_count &&
	       !a->set.names.entries == !b->set.names.entries;
}

/* Makes `sym == "a" || sym == "b"` into `sym in ("a", "b")`, however long the series is. */
static struct node *unite_sets(struct node *node)
{
	struct node *series = node->left;
	struct node *term;

	for (struct node *rest = series; rest; rest = rest == term ? NULL : rest->left) {
		term = rest->operation == node->operation && rest->right ? rest->right : rest;
		if (node->right && can_unite(node->operation, term, node->right)) {
			set_add_all(&term->set, &node->right->set);
			node->left = NULL;
			node_free(node);
			return series;
		}
	}
	return node;
}

static struct node *parse_right_side(struct parser *parser, struct node *left,
                                     const struct binary_operator *found)
{
	const char *start = parser->at;
	struct node *node = node_new(found->operation, left, NULL);

	node->position = (size_t)(start - parser->text);
	parser->at += strlen(found->spelling);
	if (found->operation >= OP_IN && found->operation <= OP_HAS)
		return parse_members(parser, node, !strcmp(found->spelling, "in"));
	node->right = parse_level(parser, found->level + 1);
	if (!node->right) {
		node_free(node);
		return NULL;
	}
	node->depth = MAX(node->depth, node->right->depth + 1);
	if (read_as_date(left, node->right) || read_as_date(node->right, left)) {
		parser->at = start;
		return reject(parser, node, error_message());
	}
	turn_into_set(node);
	return unite_sets(node);
}

static const struct binary_operator *next_operator(struct parser *parser)
{
	peek(parser);
	for (const struct binary_operator *known = operators;
	     known < operators + COUNT_OF(operators); known++)
		if (starts_with(parser->at, known->spelling) &&
		    (!isalpha((unsigned char)*known->spelling) ||
		     word_length(parser->at) == strlen(known->spelling)))
			return known;
	return NULL;
}

static struct node *reject_depth(struct parser *parser, struct node *so_far)
{
	error_set("the expression is more than %d levels deep, which is the limit",
	          EXPRESSION_DEPTH_MAX);
	return reject(parser, so_far, error_message());
}

static struct node *parse_level(struct parser *parser, enum level level)
{
	const struct binary_operator *found;
	bool compared = false;
	struct node *node;

	if (++parser->nesting > EXPRESSION_DEPTH_MAX)
		return reject_depth(parser, NULL);
	node = parse_operand(parser);
	while (node && (found = next_operator(parser)) && found->level >= level) {
		if (compared && found->level == LEVEL_COMPARISON)
			return reject(parser, node, "comparisons do not chain; join them with &&");
		compared = found->level == LEVEL_COMPARISON;
		node = parse_right_side(parser, node, found);
		if (node && node->depth > EXPRESSION_DEPTH_MAX)
			return reject_depth(parser, node);
	}
	parser->nesting--;
	return node;
}

struct node *expression_parse(const char *text, size_t *position)
{
	struct parser parser = { text, text, 0 };
	struct node *node = parse_level(&parser, LEVEL_OR);

	if (node && peek(&parser))
		node = reject(&parser, node,
		              *parser.at == '=' ? "write == to compare"
		                                : "expected an operator, or the end");
	*position = (size_t)(parser.at - text);
	if (node && expression_check_types(node, position)) {
		node_free(node);
		return NULL;
	}
	return node;
}
