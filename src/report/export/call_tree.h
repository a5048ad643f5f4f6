/* Stacks as a tree, in which those that start alike share their outer frames. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

struct call_node {
	uint32_t parent; /* an earlier node, or NO_NODE */
	uint32_t frame;
};

/* Zeroed, it is empty. There may be millions of nodes, too many for base/table.h. */
struct call_tree {
	struct call_node *nodes;
	size_t count;
	uint32_t *slots; /* a hash table of nodes, with a power of two of slots */
	size_t slot_count;
};

/* Finds the node or adds it, and gives its index. */
uint32_t call_tree_obtain(struct call_tree *tree, struct call_node node);
void call_tree_free(struct call_tree *tree);
