#include "query/expression.h"

#include "base/memory.h"

struct node *node_new(enum operation operation, struct node *left, struct node *right)
{
	struct node *node = alloc_zeroed(1, sizeof(*node));

	node->operation = operation;
	node->left = left;
	node->right = right;
	node->depth = 1 + MAX(left ? left->depth : 0, right ? right->depth : 0);
	return node;
}

struct node *node_for_field(const char *name)
{
	struct node *node = node_new(OP_FIELD, NULL, NULL);

	column_init(&node->column, bytes_of_string(name));
	return node;
}

struct node *node_join(enum operation operation, struct node *left, struct node *right)
{
	return left && right ? node_new(operation, left, right) : left ? left : right;
}

void node_free(struct node *node)
{
	if (!node)
		return;
	node_free(node->left);
	node_free(node->right);
	if (node->constant.type == VALUE_TEXT)
		free((void *)node->constant.text.data);
	column_free(&node->column);
	set_free(&node->set);
	free(node);
}

static enum value_type type_of(const struct node *node)
{
	if (node->operation == OP_CONSTANT)
		return node->constant.type;
	return node->operation == OP_FIELD ? node->column.type : VALUE_INTEGER;
}

static bool may_be_number(enum value_type type)
{
	return type <= VALUE_REAL;
}

static bool may_be_text(enum value_type type)
{
	return type == VALUE_ABSENT || type == VALUE_TEXT;
}

static const char *misfit_with_set(enum value_type type, const struct set *set)
{
	if (type == VALUE_LIST)
		return "this field is a list; test it with `has`";
	if ((set->names.entries && !may_be_text(type)) ||
	    (set->range_count && !may_be_number(type)))
		return "text cannot be compared with a number";
	return NULL;
}

static const char *misfit(const struct node *node)
{
	enum value_type left = type_of(node->left);
	enum value_type right = node->right ? type_of(node->right) : left;

	if (node->operation >= OP_NOT)
		return NULL;
	if (node->operation == OP_HAS)
		return left == VALUE_LIST
		               ? misfit_with_set(node->left->column.field->item_type, &node->set)
		               : "`has` needs a list on its left, such as callchain";
	if (node->operation >= OP_IN || left == VALUE_LIST || right == VALUE_LIST)
		return misfit_with_set(right == VALUE_LIST ? right : left, &node->set);
	if (may_be_number(left) && may_be_number(right))
		return NULL;
	if (node->operation < OP_EQUAL)
		return "arithmetic needs numbers";
	return may_be_text(left) && may_be_text(right) ? NULL
	                                               : "text cannot be compared with a number";
}

int expression_check_types(const struct node *node, size_t *position)
{
	if (!node || !node->left)
		return 0;
	if (expression_check_types(node->left, position) ||
	    expression_check_types(node->right, position))
		return -1;
	*position = node->position;
	return misfit(node) ? fail("at position %zu: %s", *position + 1, misfit(node)) : 0;
}

unsigned expression_needs(const struct node *node)
{
	if (!node)
		return 0;
	return (node->column.field ? node->column.field->needs : 0) | expression_needs(node->left) |
	       expression_needs(node->right);
}

bool expression_selects_threads(const struct node *node)
{
	if (!node)
		return true;
	return (!node->column.field || node->column.field->traits & FIELD_OF_WHOLE_THREAD) &&
	       expression_selects_threads(node->left) && expression_selects_threads(node->right);
}

static int bind_columns(struct node *node, const struct query_state *state)
{
	if (!node)
		return 0;
	set_prepare(&node->set);
	if (node->column.field && column_bind(&node->column, state))
		return -1;
	return bind_columns(node->left, state) ? -1 : bind_columns(node->right, state);
}

int expression_bind(struct node *node, const struct query_state *state)
{
	size_t position;

	return bind_columns(node, state) ? -1 : expression_check_types(node, &position);
}
