#include "query/request.h"

#include "base/memory.h"
#include "base/parse.h"
#include "query/event_pattern.h"
#include "query/parser.h"

#include <ctype.h>

static struct node *membership(const char *field)
{
	return node_new(OP_IN, node_for_field(field), NULL);
}

static int add_numbers(void *set, char *item)
{
	char *dash = strchr(item + 1, '-');
	int64_t first;
	int64_t last;

	if (dash)
		*dash = '\0';
	if (parse_integer(trim(item), -1, INT32_MAX, &first) ||
	    parse_integer(trim(dash ? dash + 1 : item), first, INT32_MAX, &last))
		return -1;
	set_add_range(set, first, last);
	return 0;
}

static int add_name(void *set, char *item)
{
	set_add_pattern(set, item);
	return 0;
}

/* The tests that -S is made of. */
struct symbol_tests {
	struct node *name;
	struct node *signature;
	struct node *address;
	struct node *start;
};

/* An address stands for itself, and for the function that starts there. */
static int add_symbol(void *context, char *item)
{
	struct symbol_tests *tests = context;
	char *end;
	uint64_t address = strtoull(item, &end, 16);

	if (*end || !(isdigit((unsigned char)*item) || starts_with(item, "ffff"))) {
		/* Among parameters, a star is a pointer and no wildcard. */
		if (strchr(item, '('))
			set_add_name(&tests->signature->set, item);
		return add_name(&tests->name->set, item);
	}
	set_add_range(&tests->address->set, address, address);
	set_add_range(&tests->start->set, address, address);
	return 0;
}

/* Takes over `test`. */
static struct node *or_unless_empty(struct node *so_far, struct node *test)
{
	if (test->set.range_count || test->set.names.entries)
		return node_new(OP_OR, so_far, test);
	node_free(test);
	return so_far;
}

static int parse_symbols(const char *list, struct node **result)
{
	struct node *start = node_new(OP_SUBTRACT, node_for_field("ip"), node_for_field("symoff"));
	struct symbol_tests tests = { membership("sym"), membership("signature"), membership("ip"),
		                      node_new(OP_IN, start, NULL) };
	int status = for_each_list_item(list, add_symbol, &tests);

	*result = or_unless_empty(tests.name, tests.signature);
	*result = or_unless_empty(or_unless_empty(*result, tests.address), tests.start);
	return status;
}

int request_set_list(struct request *request, enum selector selector, const char *list)
{
	static const char *const fields[] = { "pid", "tid", "cpu", "comm", "dso" };
	struct node **node = &request->lists[selector];
	int status;

	node_free(*node);
	if (selector == SELECT_SYMBOL) {
		status = parse_symbols(list, node);
	} else {
		*node = membership(fields[selector]);
		status = for_each_list_item(list, selector <= SELECT_CPU ? add_numbers : add_name,
		                            &(*node)->set);
	}
	if (!status && (*node)->operation == OP_IN && !(*node)->set.range_count &&
	    !(*node)->set.names.entries)
		return fail("the list is empty");
	set_prepare(&(*node)->set);
	return status;
}

int request_set_time(struct request *request, const char *text)
{
	free(request->spans.spans);
	request->spans = (struct time_spans){ 0 };
	return time_spans_parse(&request->spans, text);
}

static int add_event(void *context, char *pattern)
{
	struct event_choice *choice = context;

	*APPEND(choice->patterns, choice->count) = copy_string(pattern);
	return 0;
}

int request_add_events(struct request *request, const char *list)
{
	if (for_each_list_item(list, add_event, &request->events))
		return -1;
	return request->events.count ? 0 : fail("the list is empty");
}

int request_add_where(struct request *request, const char *text, size_t *error_position)
{
	struct node *node = expression_parse(text, error_position);

	request->where = node_join(OP_AND, request->where, node);
	if (node && request->where->depth > EXPRESSION_DEPTH_MAX)
		return fail(
			"together the expressions are more than %d levels deep, which is the limit",
			EXPRESSION_DEPTH_MAX);
	return node ? 0 : -1;
}

static struct set *require(struct request *request, struct node *node)
{
	request->condition = node_join(OP_AND, request->condition, node);
	return node ? &node->set : NULL;
}

/* The cheap tests come first. */
void request_compile(struct request *request)
{
	request->time_set = require(request, request->spans.count ? membership("time") : NULL);
	request->event_set =
		require(request, request->events.count ? membership("event_index") : NULL);
	request->cpu_set = require(request, request->lists[SELECT_CPU]);
	request->suits_counts = !request->where;
	for (size_t selector = 0; selector < SELECTOR_COUNT; selector++) {
		if (selector != SELECT_CPU && require(request, request->lists[selector]))
			request->suits_counts = false;
		request->lists[selector] = NULL;
	}
	require(request, request->where);
	request->where = NULL;
	if (request->invert)
		request->condition = node_new(OP_NOT, request->condition, NULL);
}

void request_free(struct request *request)
{
	for (size_t selector = 0; selector < SELECTOR_COUNT; selector++)
		node_free(request->lists[selector]);
	for (size_t i = 0; i < request->events.count; i++)
		free(request->events.patterns[i]);
	free(request->events.patterns);
	free(request->spans.spans);
	node_free(request->where);
	node_free(request->condition);
}

int event_choice_apply(const struct event_choice *choice, const struct preamble *preamble,
                       bool *chosen)
{
	for (size_t i = 0; i < choice->count; i++)
		if (!events_match(preamble, choice->patterns[i], chosen))
			return fail_for_event(preamble, choice->patterns[i]);
	return 0;
}
