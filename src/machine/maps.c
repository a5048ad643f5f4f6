#include "machine/maps.h"

#include "base/memory.h"
#include "base/table.h"

/* A treap. Each function takes over its arguments' references and gives one to its results. */
struct map_node {
	struct map map;
	struct map_node *left;
	struct map_node *right;
	uint32_t priority;
	uint32_t references;
};

static struct map_node *hold(struct map_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void drop(struct map_node *node)
{
	if (!node || --node->references)
		return;
	drop(node->left);
	drop(node->right);
	mapped_file_drop(node->map.file);
	map_origin_drop(node->map.origin);
	free(node);
}

/* The node itself if no other space has it, or else a copy. */
static struct map_node *own(struct map_node *node)
{
	struct map_node *copy;

	if (node->references == 1)
		return node;
	copy = copy_bytes(node, sizeof(*node));
	copy->references = 1;
	hold(copy->left);
	hold(copy->right);
	mapped_file_hold(copy->map.file);
	map_origin_hold(copy->map.origin);
	node->references--;
	return copy;
}

static struct map_node *leaf(struct map map, uint64_t version)
{
	struct map_node node = { .map = map, .references = 1 };

	if (!map.file || map.start >= map.end)
		return NULL;
	node.priority = (uint32_t)hash_word(hash_word(version) + map.start);
	mapped_file_hold(map.file);
	map_origin_hold(map.origin);
	return copy_bytes(&node, sizeof(node));
}

static void split(struct map_node *node, uint64_t start, struct map_node **below,
                  struct map_node **rest)
{
	if (!node) {
		*below = *rest = NULL;
		return;
	}
	node = own(node);
	if (node->map.start < start) {
		*below = node;
		split(node->right, start, &node->right, rest);
	} else {
		*rest = node;
		split(node->left, start, below, &node->left);
	}
}

static struct map_node *join(struct map_node *low, struct map_node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		low = own(low);
		low->right = join(low->right, high);
		return low;
	}
	high = own(high);
	high->left = join(low, high->left);
	return high;
}

const struct map *maps_find(const struct maps *maps, uint64_t address)
{
	const struct map_node *node = maps->root;

	while (node && (address < node->map.start || address >= node->map.end))
		node = address < node->map.start ? node->left : node->right;
	return node ? &node->map : NULL;
}

const struct map *maps_next(const struct maps *maps, uint64_t address)
{
	const struct map *lowest = NULL;

	for (const struct map_node *node = maps->root; node;) {
		if (address < node->map.end)
			lowest = &node->map;
		node = address < node->map.end ? node->left : node->right;
	}
	return lowest;
}

void maps_insert(struct maps *maps, struct map map, uint64_t version)
{
	const struct map *at_start = maps_find(maps, map.start);
	const struct map *at_end = maps_find(maps, map.end);
	struct map before = at_start ? *at_start : (struct map){ .start = map.start };
	struct map after = { 0 };
	struct map_node *low;
	struct map_node *covered;
	struct map_node *high;

	if (map.start >= map.end)
		return;
	before.end = map.start;
	if (at_end && at_end->start < map.end) {
		after = *at_end;
		after.offset += map.end - after.start;
		after.start = map.end;
	}
	split(maps->root, before.start, &low, &covered);
	split(covered, map.end, &covered, &high);
	low = join(join(low, leaf(before, version)), leaf(map, version));
	maps->root = join(low, join(leaf(after, version), high));
	maps->version = version;
	/* Only now, since it may hold the last references to the files of `before` and `after`. */
	drop(covered);
}

struct maps maps_share(const struct maps *maps)
{
	return (struct maps){ hold(maps->root), maps->version };
}

void maps_free(struct maps *maps)
{
	drop(maps->root);
	*maps = (struct maps){ 0 };
}
