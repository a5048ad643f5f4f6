#include "report/export/call_tree.h"

#include "base/memory.h"
#include "base/table.h"

static uint32_t *find_slot(const struct call_tree *tree, struct call_node node)
{
	for (size_t at = hash_word((uint64_t)node.parent << 32 | node.frame);; at++) {
		uint32_t *slot = &tree->slots[at & (tree->slot_count - 1)];

		if (*slot == NO_NODE || (tree->nodes[*slot].parent == node.parent &&
		                         tree->nodes[*slot].frame == node.frame))
			return slot;
	}
}

static void grow(struct call_tree *tree)
{
	tree->slot_count = MAX(1024, 4 * tree->slot_count);
	tree->nodes = alloc_resize(tree->nodes, tree->slot_count / 2, sizeof(*tree->nodes));
	free(tree->slots);
	tree->slots = alloc_resize(NULL, tree->slot_count, sizeof(*tree->slots));
	memset(tree->slots, 0xff, tree->slot_count * sizeof(*tree->slots));
	for (size_t i = 0; i < tree->count; i++)
		*find_slot(tree, tree->nodes[i]) = (uint32_t)i;
}

uint32_t call_tree_obtain(struct call_tree *tree, struct call_node node)
{
	uint32_t *slot;

	if (tree->count == tree->slot_count / 2)
		grow(tree);
	slot = find_slot(tree, node);
	if (*slot == NO_NODE) {
		*slot = (uint32_t)tree->count;
		tree->nodes[tree->count++] = node;
	}
	return *slot;
}

void call_tree_free(struct call_tree *tree)
{
	free(tree->nodes);
	free(tree->slots);
}
