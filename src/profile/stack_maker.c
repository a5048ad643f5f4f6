#include "profile/stack_maker.h"

#include "base/memory.h"
#include "profile/cut_stacks.h"

/* In place of a nest's id: this bit, and an index into `held_nests`. */
#define HELD ((uint32_t)1 << 31)

struct outline {
	bool known;
	const struct stack *stack;
};

/* Starts the loading, too. */
static bool would_wait(struct stack_maker *maker, struct places *places, const struct place *place)
{
	struct mapped_file *file = place->file;
	bool sources_wait;

	if (!file || !maker->may_hold)
		return false;
	sources_wait = !places->binaries.search.options.no_inline &&
	               sources_start_loading(&places->binaries, file, places->with_lines);
	if (maker->kernel_is_loaded || (file->kind != MAPPED_KERNEL && file->kind != MAPPED_MODULE))
		return sources_wait;
	look_up_would_wait(&places->binaries, file);
	return true;
}

static uint32_t nest_or_hold(struct stack_maker *maker, struct places *places, struct place *place)
{
	if (!would_wait(maker, places, place))
		return stacks_nest_at(maker->stacks, places, place);
	maker->is_holding = true;
	places_hold(places, place);
	(void)APPEND(maker->held_nests, maker->held_count);
	return HELD | (uint32_t)(maker->held_count - 1);
}

static uint32_t outline_of(struct stack_maker *maker, const uint32_t *nests, size_t count)
{
	uint32_t id = id_table_obtain(&maker->outlines, bytes_at(nests, count * sizeof(*nests)));

	if (id == maker->outline_count)
		(void)APPEND(maker->by_outline, maker->outline_count);
	return id;
}

uint32_t stack_maker_outline(struct stack_maker *maker, struct places *places,
                             const struct call_stack *addresses)
{
	uint32_t *nests =
		(uint32_t *)buffer_room(&maker->key, (addresses->count + 1) * sizeof(*nests));
	size_t first_still_held = maker->held_count - places->held_count;
	size_t count = addresses->count;

	for (size_t i = 0; i < count; i++) {
		struct place *place =
			places_find(places, addresses->all[i].maps, addresses->all[i].address);

		if (!place->nest)
			place->nest = nest_or_hold(maker, places, place) + 1;
		else if (place->nest > HELD && place->nest - 1 - HELD < first_still_held)
			place->nest = maker->held_nests[place->nest - 1 - HELD] + 1;
		nests[i] = place->nest - 1;
	}
	if (addresses->truncated)
		nests[count++] = stacks_named_nest(maker->stacks, truncated_name);
	return outline_of(maker, nests, count);
}

void stack_maker_stop_holding(struct stack_maker *maker, struct places *places)
{
	size_t first = maker->held_count - places->held_count;

	/* The kernel's symbols take the longest, so its places come last. */
	for (int in_kernel = 0; in_kernel < 2; in_kernel++) {
		for (size_t i = 0; i < places->held_count; i++) {
			struct place *place = &places->held[i];

			if (mapped_in_kernel(place->file->kind) != in_kernel)
				continue;
			maker->held_nests[first + i] = stacks_nest_at(maker->stacks, places, place);
			maker->kernel_is_loaded |= in_kernel;
		}
	}
	places_let_go(places);
	maker->is_holding = false;
}

/* Gives how many nests are left. */
static size_t cut_at_root(const struct stacks *stacks, uint32_t *nests, size_t count)
{
	while (count && !stacks->nests[nests[count - 1]]->from_root)
		count--;
	if (count)
		nests[count - 1] = stacks->nests[nests[count - 1]]->from_root->id;
	return count;
}

/* Outlines that come to the same nests share the stack of the outline that has just those. */
static const struct stack *complete(struct stack_maker *maker, uint32_t id)
{
	struct bytes key = id_table_key(&maker->outlines, id);
	size_t count = key.size / sizeof(uint32_t);
	uint32_t *nests = memcpy(buffer_room(&maker->key, key.size), key.data, key.size);
	struct outline *outline;

	for (size_t i = 0; i < count; i++)
		if (nests[i] & HELD)
			nests[i] = maker->held_nests[nests[i] - HELD];
	if (maker->stacks->options.root && !(count = cut_at_root(maker->stacks, nests, count)))
		return NULL;
	if (!bytes_equal(key, bytes_at(nests, count * sizeof(*nests))))
		id = outline_of(maker, nests, count);
	outline = &maker->by_outline[id];
	if (!outline->known)
		*outline = (struct outline){ true, stacks_add(maker->stacks, nests, count) };
	return outline->stack;
}

const struct stack *stack_maker_stack(struct stack_maker *maker, uint32_t outline)
{
	if (!maker->by_outline[outline].known) {
		const struct stack *stack = complete(maker, outline);

		maker->by_outline[outline] = (struct outline){ true, stack };
	}
	return maker->by_outline[outline].stack;
}

void stack_maker_free(struct stack_maker *maker)
{
	id_table_free(&maker->outlines);
	free(maker->by_outline);
	free(maker->held_nests);
	buffer_free(&maker->key);
}
