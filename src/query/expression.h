/* A condition on the record in hand: the tree that --where and the other selectors compile to. */
#pragma once

#include "query/column.h"
#include "query/set.h"

enum { EXPRESSION_DEPTH_MAX = 500 };

enum operation {
	OP_CONSTANT,
	OP_FIELD,

	OP_NEGATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,

	/* From here on the result is true or false. */
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_AT_MOST,
	OP_GREATER,
	OP_AT_LEAST,
	OP_IN,     /* the left is in `set` */
	OP_NOT_IN, /* it has a value, and that is not */
	OP_HAS,    /* an item of the left is */
	OP_NOT,
	OP_AND,
	OP_OR,
};

struct node {
	enum operation operation;
	size_t position; /* in the source text */
	size_t depth;
	bool batched; /* see batch.h */
	struct node *left;
	struct node *right;
	struct value constant; /* owns its text */
	struct column column;
	struct set set;
};

/* Takes over both operands; either may be NULL. */
struct node *node_new(enum operation operation, struct node *left, struct node *right)
	__attribute__((returns_nonnull));
/* `name` must be in the field table. */
struct node *node_for_field(const char *name);
/* Gives the other one if either is NULL. */
struct node *node_join(enum operation operation, struct node *left, struct node *right);
void node_free(struct node *node);

/* Whether each operation suits its operands. Those of unknown type pass. */
int expression_check_types(const struct node *node, size_t *position);

unsigned expression_needs(const struct node *node);

/* Whether it is the same for all the samples that a thread has of one event. */
bool expression_selects_threads(const struct node *node);

/* After each query_describe(). */
int expression_bind(struct node *node, const struct query_state *state);
