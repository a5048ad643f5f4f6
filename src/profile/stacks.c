#include "profile/stacks.h"

#include "base/memory.h"
#include "base/text.h"
#include "symbols/demangle.h"

#include <fnmatch.h>

const struct name *stacks_intern_name(struct stacks *stacks, const char *text)
{
	struct name *name = table_obtain(&stacks->name_table, bytes_of_string(text), sizeof(*name));

	if (!name->text) {
		*name = (struct name){ (uint32_t)stacks->name_count,
			               (const char *)table_key(name).data };
		*APPEND(stacks->names, stacks->name_count) = name;
	}
	return name;
}

static const char *short_name(struct stacks *stacks, const char *name)
{
	stacks->text.size = 0;
	add_short_name(&stacks->text, name);
	return buffer_string(&stacks->text);
}

/* A C++ name may be thousands of bytes long, so it is not hashed again for each address. */
static const struct name *intern_function(struct stacks *stacks, const struct function *function)
{
	size_t slot = hash_word(function->identity) % RECENT_NAMES;

	if (stacks->recent_functions[slot].identity != function->identity) {
		stacks->recent_functions[slot].identity = function->identity;
		stacks->recent_functions[slot].name = stacks_intern_name(
			stacks, stacks->options.short_names ? short_name(stacks, function->name)
							    : function->name);
	}
	return stacks->recent_functions[slot].name;
}

static const struct module *intern_module(struct stacks *stacks, const struct mapped_file *file)
{
	struct build_id id = file->binary && file->binary->file.elf ? file->binary->file.build_id
	                                                            : mapped_file_build_id(file);
	const struct name *path = stacks_intern_name(stacks, file->path);
	const uint64_t key[] = { path->id, file->kind, hash_bytes(build_id_bytes(&id)) };
	struct module *module = table_obtain(&stacks->module_table, BYTES_OF(key), sizeof(*module));

	if (!module->path) {
		*module = (struct module){ (uint32_t)stacks->module_count,
			                   file->kind,
			                   path,
			                   stacks_intern_name(stacks, file->short_name),
			                   id,
			                   .missing =
			                           !file->binary && file->kind < MAPPED_GENERATED };
		*APPEND(stacks->modules, stacks->module_count) = module;
	}
	return module;
}

static uint32_t intern_frame(struct stacks *stacks, struct frame frame)
{
	const uint64_t key[] = {
		(uintptr_t)frame.function,
		(uintptr_t)frame.module,
		frame.in_kernel + 2u * frame.inlined,
		frame.offset,
		(uintptr_t)frame.linkage_name,
		(uintptr_t)frame.file,
		(uint64_t)frame.line << 32 | frame.first_line,
	};
	struct frame *interned = table_obtain(&stacks->frame_table, BYTES_OF(key), sizeof(frame));

	if (table_count(&stacks->frame_table) > stacks->frame_count) {
		*interned = frame;
		interned->id = (uint32_t)stacks->frame_count;
		*APPEND(stacks->frames, stacks->frame_count) = interned;
	}
	return interned->id;
}

static bool is_root(struct stacks *stacks, const struct frame *frame)
{
	const char *root = stacks->options.root;
	const char *name = frame->function ? frame->function->text : "";

	return *name && (!strcmp(root, name) || !fnmatch(root, name, FNM_NOESCAPE) ||
	                 !strcmp(root, short_name(stacks, name)));
}

static const struct nest *intern_nest(struct stacks *stacks, struct bytes frames);

static const struct nest *part_from_root(struct stacks *stacks, const struct nest *nest)
{
	size_t depth = nest->depth;
	const struct nest *part;
	struct frame root;
	uint32_t *frames;

	while (depth && !is_root(stacks, stacks->frames[nest->frames[depth - 1]]))
		depth--;
	if (!depth || depth == nest->depth)
		return depth ? nest : NULL;
	root = *stacks->frames[nest->frames[depth - 1]];
	root.inlined = false;
	frames = copy_bytes(nest->frames, depth * sizeof(*frames));
	frames[depth - 1] = intern_frame(stacks, root);
	part = intern_nest(stacks, bytes_at(frames, depth * sizeof(*frames)));
	free(frames);
	return part;
}

static const struct nest *intern_nest(struct stacks *stacks, struct bytes frames)
{
	struct nest *nest = table_obtain(&stacks->nest_table, frames, sizeof(*nest));

	if (!nest->frames) {
		nest->id = (uint32_t)stacks->nest_count;
		nest->depth = (uint32_t)(frames.size / sizeof(uint32_t));
		nest->frames = (const uint32_t *)table_key(nest).data;
		*APPEND(stacks->nests, stacks->nest_count) = nest;
		nest->from_root = stacks->options.root ? part_from_root(stacks, nest) : NULL;
	}
	return nest;
}

/* Adds one of a place's frames to the nest that is being made. `source` may be NULL. */
static void add_frame(struct stacks *stacks, const struct place *place,
                      const struct function *function, const struct source_function *source)
{
	const struct mapped_file *file = place->file;
	struct frame frame = {
		.in_kernel = file && mapped_in_kernel(file->kind),
		.inlined = function != &place->function,
	};

	if (function->name != unknown_name)
		frame.function = intern_function(stacks, function);
	if (file && (!frame.function || stacks->detail == FRAMES_BY_ADDRESS))
		frame.module = intern_module(stacks, file);
	if (stacks->detail == FRAMES_BY_ADDRESS)
		frame.offset = place->offset;
	if (stacks->detail == FRAMES_BY_ADDRESS && source) {
		if (source->linkage_name)
			frame.linkage_name = stacks_intern_name(stacks, source->linkage_name);
		if (source->file)
			frame.file = stacks_intern_name(stacks, source->file);
		frame.line = source->line;
		frame.first_line = source->first_line;
	}
	buffer_add_u32(&stacks->nest_key, intern_frame(stacks, frame));
}

static uint32_t nest_at(struct stacks *stacks, struct places *places, struct place *place)
{
	const struct sources *sources = place_frames(places, place);
	const struct source_function *source = sources ? sources->all : NULL;

	stacks->nest_key.size = 0;
	for (; sources && source < sources->all + sources->inlined_count; source++)
		add_frame(stacks, place, &source->function, source);
	add_frame(stacks, place, place_function(places, place), source);
	return intern_nest(stacks, buffer_bytes(&stacks->nest_key))->id;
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

static void add_stack(struct stacks *stacks, struct stack *stack, const uint32_t *nests,
                      size_t count)
{
	uint32_t *frames;

	for (size_t i = 0; i < count; i++)
		stack->depth += stacks->nests[nests[i]]->depth;
	stack->frames = frames = alloc_resize(NULL, stack->depth, sizeof(*frames));
	for (size_t i = 0; i < count; i++) {
		const struct nest *nest = stacks->nests[nests[i]];

		frames = mempcpy(frames, nest->frames, nest->depth * sizeof(*frames));
	}
	stack->id = (uint32_t)stacks->count;
	*APPEND(stacks->all, stacks->count) = stack;
}

const struct stack *stacks_intern(struct stacks *stacks, struct places *places,
                                  const struct call_stack *addresses)
{
	size_t count = addresses->count;
	uint32_t *nests = (uint32_t *)buffer_room(&stacks->key, count * sizeof(*nests));
	struct stack *stack;

	for (size_t i = 0; i < count; i++) {
		struct place *place =
			places_find(places, addresses->all[i].maps, addresses->all[i].address);

		if (!place->nest)
			place->nest = nest_at(stacks, places, place) + 1;
		nests[i] = place->nest - 1;
	}
	if (stacks->options.root && !(count = cut_at_root(stacks, nests, count)))
		return NULL;
	stack = table_obtain(&stacks->stack_table, bytes_at(nests, count * sizeof(*nests)),
	                     sizeof(*stack));
	if (!stack->frames)
		add_stack(stacks, stack, nests, count);
	return stack;
}

static void release_stack(void *value)
{
	free((void *)((struct stack *)value)->frames);
}

void stacks_free(struct stacks *stacks)
{
	table_clear(&stacks->name_table, NULL);
	table_clear(&stacks->module_table, NULL);
	table_clear(&stacks->frame_table, NULL);
	table_clear(&stacks->nest_table, NULL);
	table_clear(&stacks->stack_table, release_stack);
	free(stacks->names);
	free(stacks->modules);
	free(stacks->frames);
	free(stacks->nests);
	free(stacks->all);
	buffer_free(&stacks->key);
	buffer_free(&stacks->nest_key);
	buffer_free(&stacks->text);
}

void frame_add_label(const struct frame *frame, struct buffer *text)
{
	const char *module = frame->module ? frame->module->short_name->text : unknown_name;

	if (frame->function)
		buffer_add_string(text, frame->function->text);
	else
		buffer_printf(text, *module == '[' ? "%s" : "[%s]", module);
}

void add_folded_name(struct buffer *text, struct bytes name)
{
	size_t start = text->size;

	text_add_escaped(text, name, "");
	for (uint8_t *at = text->data + start;
	     name.size && (at = memchr(at, ';', (size_t)(text->data + text->size - at)));)
		*at = ':';
}
